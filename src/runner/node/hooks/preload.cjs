// Runs first in every Node of a run, and readies each reporter in case that Node is its runner.
'use strict';

const { existsSync, realpathSync } = require('node:fs');
const log = require('./run-log.cjs');

const REPORTERS = ['./jest.cjs', './mocha.cjs', './node-test.cjs', './vitest.cjs'];

/** Jest, Vitest, nyc and c8 all hand what they measured to this library. @param {any} library */
function reportCoverage(library) {
  const { createContext } = library;
  /** @param {any} options */
  library.createContext = (options) => {
    for (const path of options?.coverageMap?.files() ?? []) {
      const lines = Object.entries(options.coverageMap.fileCoverageFor(path).getLineCoverage());
      log.send('coverage', { path, missed: lines.filter(([, count]) => !count).map(([line]) => Number(line)) });
    }
    return createContext(options);
  };
}

if (process.env.NODE_TEST_CONTEXT) {
  log.withdraw();
} else {
  const program = [`${process.argv[1]}`, `${process.argv[1]}.js`].find((path) => existsSync(path));
  for (const reporter of REPORTERS) require(reporter).attach(program ? realpathSync(program) : '');
  if (!log.files) log.whenLoaded(/\/istanbul-lib-report\/index\.js$/, reportCoverage);
}
