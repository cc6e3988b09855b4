// A Jest reporter, which also narrows a run to the selected files.
'use strict';

const { mkdirSync, writeFileSync } = require('node:fs');
const log = require('./run-log.cjs');

/** @param {'test' | 'draft'} event @param {string} path @param {any} result */
function sendResult(event, path, { ancestorTitles, title, status, failureMessages, invocations }) {
  log.sendTest(event, path, [...ancestorTitles, title], {
    status: status === 'passed' ? 'Passed' : status === 'failed' ? 'Failed' : 'Skipped',
    message: failureMessages?.join('\n').replace(/^Error: /, ''),
    retried: invocations > 1,
  });
}

/** @param {any} exported */
function narrowSearch(exported) {
  const { prototype } = exported.SearchSource ?? exported.default ?? exported;
  if (!prototype?.getTestPaths || prototype.isNarrowed) return;
  const { getTestPaths } = prototype;
  prototype.isNarrowed = true;
  /** @param {any[]} options */
  prototype.getTestPaths = async function (...options) {
    const found = await getTestPaths.apply(this, options);
    /** @type {{ path: string }[]} */
    const tests = found.tests.filter((/** @type {{ path: string }} */ { path }) => log.isSelected(path));
    const strays = options[0].projects?.length > 1 ? [] : log.strays(tests.map(({ path }) => path));
    return { ...found, tests: [...tests, ...strays.map((path) => ({ context: this._context, path }))] };
  };
}

/** The work could have written to any cache but the judge's. @param {string[]} given */
function withOwnCache(given) {
  const flag = /^--cache-?directory(=|$)/i;
  const valueless = given.filter((_, at) => given[at - 1]?.includes('=') || !flag.test(given[at - 1] ?? ''));
  return log.editArguments(valueless, flag, [`--cacheDirectory=${log.cache}`]);
}

/** Whether a file's cached result depends on the types in other files. @param {any} config */
function checksTypes({ transform, globals }) {
  /** @param {[string, string, any]} entry */
  const readsOtherFiles = ([, transformer, options]) =>
    /ts-jest|angular|vue|svelte/.test(transformer.split('node_modules').pop() ?? '') &&
    !{ ...globals?.['ts-jest'], ...options }.isolatedModules;
  return transform?.some(readsOtherFiles);
}

/** @param {string[]} given */
function ownArguments(given) {
  const always = ['--ci', '--watchAll=false', '--reporters=default', `--reporters=${__filename}`];
  const reported = log.editArguments(withOwnCache(given), /^(-u|--update-?snapshot|--watch(All)?|--ci)(=|$)/i, always);
  const ungated = ['--coverage=false', '--bail=0', '--passWithNoTests'];
  return log.files ? log.editArguments(reported, /^(-b|--bail|--(collect-?)?coverage)(=|$)/i, ungated) : reported;
}

let isAdapted = false;

/** Jest's own program and the tools that wrap it all call this `run`. @param {any} exported */
function adaptEntry(exported) {
  if (isAdapted || !exported.run) return undefined;
  isAdapted = true;
  /** @param {string[] | undefined} given @param {unknown[]} rest */
  const run = (given, ...rest) => {
    log.withdraw();
    return exported.run(ownArguments(given ?? process.argv.slice(2)), ...rest);
  };
  return { ...exported, __esModule: true, run };
}

module.exports = class Reporter {
  static attach() {
    log.whenLoaded(/\/jest-cli\/build\/(cli\/)?index\.js$/, adaptEntry);
    if (log.files) log.whenLoaded(/\/(search_?source|@jest\/core\/build\/index)\.js$/i, narrowSearch);
  }

  /** @param {{ path: string }} file @param {any} result */
  onTestCaseResult({ path }, result) {
    sendResult('draft', path, result);
  }

  /** @param {{ path: string }} file @param {any} report */
  onTestResult({ path }, { testResults, testExecError, failureMessage }) {
    for (const result of testResults) sendResult('test', path, result);
    if (!testExecError) return;
    const message = failureMessage?.replace(/^.*Test suite failed to run.*/, '') || log.describe(testExecError);
    log.send('problem', { path, message });
  }

  onRunStart() {
    log.send('start');
  }

  /** @param {Set<{ config: any }>} contexts */
  onRunComplete(contexts) {
    if ([...contexts].some(({ config }) => checksTypes(config))) {
      mkdirSync(log.cache, { recursive: true });
      writeFileSync(log.unfit, '');
    }
    log.send('end');
  }
};
