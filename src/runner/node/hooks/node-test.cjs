// A reporter for node:test, which also narrows a run to the selected files.
'use strict';

const { syncBuiltinESMExports } = require('node:module');
const { matchesGlob, relative, resolve } = require('node:path');
const { fileURLToPath } = require('node:url');
const log = require('./run-log.cjs');

const PRINTING = ['test:stdout', 'test:stderr', 'test:diagnostic'];
const RESULTS = ['test:pass', 'test:fail'];
const FOUND_BY_DEFAULT = /(^|\/)test\/|(^|[/._-])test\.\w+$|(^|\/)test-[^/]*$/;

/** Starts a run, and gives what takes its events. @returns {(type: string, data: any) => void} */
function begin() {
  log.send('start');
  /** @type {string[]} */
  const open = [];
  /** @type {Map<string, string>} */
  const printed = new Map();
  return (type, data) => {
    const path = data.file?.startsWith('file:') ? fileURLToPath(data.file) : resolve(data.file ?? data.name ?? '');
    if (type === 'test:start') {
      open.splice(data.nesting, Infinity, data.name);
    } else if (type === 'test:stderr' || type === 'test:diagnostic') {
      printed.set(path, `${printed.get(path) ?? ''}${data.message}`.slice(-8192));
    } else if (RESULTS.includes(type)) {
      sendResult(path, [...open.slice(0, data.nesting), data.name], data, printed.get(path));
    }
  };
}

/** @param {AsyncIterable<{ type: string, data: any }>} events */
async function* report(events) {
  const take = begin();
  for await (const { type, data } of events) {
    take(type, data);
    if (PRINTING.includes(type)) yield data.message.endsWith('\n') ? data.message : `${data.message}\n`;
  }
  log.send('end');
}

/** Node refuses to load it in a launcher that only passes its reporter options on. @returns {any} */
function loadLibrary() {
  try {
    return require('node:test');
  } catch {
    return undefined;
  }
}

/** Whether an argument of `node --test` takes in a file. @param {string} argument @param {string} file */
function takes(argument, file) {
  if (`${file}/`.startsWith(`${resolve(argument)}/`)) return true;
  return /[*?{]/.test(argument) && (matchesGlob?.(relative('.', file), relative('.', argument)) ?? true);
}

/** Puts the selected files in place of the arguments, which the shell has expanded by now. @param {string[]} files */
function narrowArguments(files) {
  const given = process.argv.splice(1);
  const collected = files.filter((file) =>
    given.length ? given.some((argument) => takes(argument, file)) : FOUND_BY_DEFAULT.test(relative('.', file)),
  );
  process.argv.push(...[...collected, ...log.strays(collected)].map((file) => relative('.', file)));
  if (process.argv.length > 1) return;
  log.send('start');
  log.send('end');
  process.exit(0);
}

report.attach = () => {
  if (log.files && !log.compiled && process.execArgv.includes('--test')) narrowArguments(log.files);
  // A program that calls `run` itself takes no reporter from the options.
  const library = process.env.NODE_OPTIONS?.includes(__filename) && loadLibrary();
  if (!library) return;
  const { run } = library;
  /** @param {unknown} options */
  library.run = (options) => {
    const [stream, take] = [run(options), begin()];
    for (const type of ['test:start', ...PRINTING, ...RESULTS]) stream.on(type, take.bind(null, type));
    return stream.once('end', () => log.send('end'));
  };
  syncBuiltinESMExports();
};

module.exports = report;

/** @param {string} path @param {string[]} titles @param {any} result @param {string | undefined} printed */
function sendResult(path, titles, { details, skip, todo }, printed) {
  const { error } = details;
  const message = error && log.describe(error.cause ?? error);
  // A file that breaks, or holds no test, is reported as if it were one.
  if (titles.length === 1 && resolve(titles[0]) === path) {
    if (error) log.send('problem', { path, message: printed ?? message });
  } else if (details.type === 'suite') {
    if (error && error.failureType !== 'subtestsFailed') log.send('problem', { path, message });
  } else if (skip !== undefined || todo !== undefined) {
    log.sendTest('test', path, titles, { status: 'Skipped' });
  } else {
    log.sendTest('test', path, titles, { status: error ? 'Failed' : 'Passed', message });
  }
}
