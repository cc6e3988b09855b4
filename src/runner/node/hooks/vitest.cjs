// A Vitest reporter, which also narrows a run to the selected files.
'use strict';

const log = require('./run-log.cjs');

/** @param {any} error @returns {string} */
function describe(error) {
  const [summary, ...stack] = log.describe(error).split(/^(?= +at )/m);
  return [summary, error?.diff ? `${error.diff}\n` : '', ...stack].join('');
}

/** @param {any} task @returns {string[]} */
function titles(task) {
  return !task || 'filepath' in task ? [] : [...titles(task.suite), task.name];
}

/** @param {'test' | 'draft'} event @param {any} test */
function sendResult(event, test) {
  const { state, errors = [], retryCount } = test.result ?? {};
  const hasRun = state === 'fail' || state === 'pass';
  if (!hasRun && event === 'draft') return;
  log.sendTest(event, test.file.filepath, titles(test), {
    status: state === 'fail' ? 'Failed' : hasRun && !test.fails ? 'Passed' : 'Skipped',
    message: state === 'fail' ? errors.map(describe).join('\n') : '',
    retried: retryCount > 0,
  });
}

/** @param {any} suite @param {string} path */
function sendSuite(suite, path) {
  for (const error of suite.result?.errors ?? []) log.send('problem', { path, message: describe(error) });
  for (const task of suite.tasks) {
    if (task.tasks) sendSuite(task, path);
    else sendResult('test', task);
  }
}

/** Of type tests, only the files that hold nothing else are kept. @param {any[]} projects @param {string[]} files */
function narrowSearch(projects, files) {
  /** @param {string[]} found */
  const selected = (found) => found.filter((path) => log.isSelected(path));
  const searches = projects.map((project) => project.globTestFiles.bind(project));
  /** @type {Promise<any[]> | undefined} */
  let searching;
  projects.forEach((project, at) => {
    /** @param {unknown[]} filters */
    project.globTestFiles = async (...filters) => {
      const everywhere = await (searching ??= Promise.all(searches.map((search) => search(...filters))));
      const collected = selected(everywhere.flatMap((found) => found.testFiles ?? found));
      const isInside = files.some((path) => path.startsWith(project.config.root));
      const found = everywhere[at];
      const testFiles = [...selected(found.testFiles ?? found), ...(isInside ? log.strays(collected) : [])];
      if (!found.testFiles) return testFiles;
      const typecheckTestFiles = selected(found.typecheckTestFiles).filter((path) => !collected.includes(path));
      return { testFiles, typecheckTestFiles };
    };
  });
}

module.exports = class Reporter {
  /** @param {string} program */
  static attach(program) {
    if (!program.endsWith('/vitest/vitest.mjs')) return;
    log.withdraw();
    const shown = process.argv.some((word) => word.startsWith('--reporter')) ? [] : ['--reporter=default'];
    const always = ['--run', ...shown, `--reporter=${__filename}`];
    process.argv = log.editArguments(process.argv, /^(-u|--update|-w|--watch|--run)(=|$)/, always);
    if (!log.files) return;
    const gates = /^--(bail|coverage(\.enabled)?|passWithNoTests)(=|$)|^--coverage\..*=/;
    process.argv = log.editArguments(process.argv, gates, [
      '--coverage.enabled=false',
      '--bail=0',
      '--passWithNoTests',
    ]);
  }

  /** @type {any} */
  vitest;
  hasEnded = false;

  /** @param {any} vitest */
  onInit(vitest) {
    log.send('start');
    this.vitest = vitest;
    for (const { config } of [vitest, ...vitest.projects]) config.snapshotOptions.updateSnapshot = 'none';
    if (log.files) narrowSearch(vitest.projects, log.files);
  }

  /** @param {[string][]} updates */
  onTaskUpdate(updates) {
    for (const [id] of updates) {
      const task = this.vitest.state.idMap.get(id);
      if (task && !task.tasks) sendResult('draft', task);
    }
  }

  /** From Vitest 3. @param {any[]} modules @param {unknown[]} errors */
  onTestRunEnd(modules, errors) {
    this.onFinished(
      modules.map(({ task }) => task),
      errors,
    );
  }

  /** @param {any[]} files @param {any[]} errors */
  onFinished(files = [], errors = []) {
    if (this.hasEnded) return;
    this.hasEnded = true;
    for (const file of files) sendSuite(file, file.filepath);
    for (const error of errors) log.send('problem', { path: error?.VITEST_TEST_PATH, message: describe(error) });
    log.send('end');
  }
};
