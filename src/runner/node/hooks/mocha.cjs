// Listens to Mocha's runner, and narrows a run to the selected files.
'use strict';

const { readFileSync } = require('node:fs');
const { resolve } = require('node:path');
const log = require('./run-log.cjs');

const PROGRAM = /\/mocha\/(bin\/_?mocha(\.c?js)?|lib\/cli\/cli\.c?js)$/;
const DECLARES_TESTS = /(?<![.\w])(describe|context|suite|it|specify|test)(\.\w+)?\s*\(/;
let hasBegun = false;

/** Files of hooks and set-up are kept. @param {any} mocha */
function begin(mocha) {
  if (hasBegun) return;
  hasBegun = true;
  log.withdraw();
  log.send('start');
  if (!log.files) return;
  /** @type {string[]} */
  const collected = mocha.files.map((/** @type {string} */ path) => resolve(path));
  const kept = collected.filter((path) => log.isSelected(path) || !DECLARES_TESTS.test(readFileSync(path, 'utf8')));
  mocha.files = [...kept, ...log.strays(kept)];
  mocha.bail(false);
  mocha.options.bail = false;
}

/** @param {any} runner */
function listen(runner) {
  /** @param {any} test @param {'Passed' | 'Failed' | 'Skipped'} status @param {string} [message] */
  const send = (test, status, message) =>
    log.sendTest('test', test.file, test.titlePath(), { status, message, retried: test.currentRetry?.() > 0 });
  runner.on('pass', (/** @type {any} */ test) => send(test, 'Passed'));
  runner.on('pending', (/** @type {any} */ test) => send(test, 'Skipped'));
  runner.on('fail', (/** @type {any} */ test, /** @type {unknown} */ error) => {
    if (test.type === 'test') send(test, 'Failed', log.describe(error));
    else log.send('problem', { path: test.file, message: `${test.title}: ${log.describe(error)}` });
  });
  runner.once('end', () => log.send('end'));
}

/** Only the first run is the command's own: any later one was started by a test. @param {any} Mocha */
function adapt({ prototype }) {
  const { loadFilesAsync, run } = prototype;
  /** @param {unknown[]} options */
  prototype.loadFilesAsync = async function (...options) {
    prototype.loadFilesAsync = loadFilesAsync;
    begin(this);
    let path;
    this.suite.on('pre-require', (/** @type {unknown} */ _, /** @type {string} */ file) => (path = resolve(file)));
    try {
      return await loadFilesAsync.apply(this, options);
    } catch (error) {
      log.send('problem', { path, message: log.describe(error) });
      throw error;
    }
  };
  /** @param {unknown[]} options */
  prototype.run = function (...options) {
    prototype.run = run;
    begin(this);
    const Shown = /** @type {any} */ (this._reporter);
    // A reporter is made before the first event, which may come before `run` returns.
    this._reporter = function (/** @type {any} */ runner, /** @type {unknown} */ settings) {
      listen(runner);
      return new Shown(runner, settings);
    };
    return run.apply(this, options);
  };
}

/** @param {string} program */
exports.attach = (program) => {
  if (PROGRAM.test(program)) process.argv = log.editArguments(process.argv, /^(-w|--watch)$/, []);
  log.whenLoaded(/\/mocha\/lib\/mocha\.c?js$/, adapt);
};
