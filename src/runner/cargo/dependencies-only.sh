#!/bin/sh
# Wraps rustc, and compiles only what Cargo has downloaded, so that none of the project's own code can run.
case ${CARGO_MANIFEST_DIR-} in
  "$CARGO_HOME"/*) exec "$@" ;;
esac
# Cargo also asks the compiler about itself.
case " $* " in
  *" --emit="*) exit 1 ;;
  *) exec "$@" ;;
esac
