// Sends a run's events down the pipe beside this file, and holds what the reporters share.
'use strict';

const { openSync, writeSync, readFileSync, appendFileSync } = require('node:fs');
const Module = require('node:module');
const { delimiter, join, parse } = require('node:path');
const { format } = require('node:util');

// Every POSIX pipe keeps a write of 512 bytes whole.
const PART_BYTES = 480;
const LONGEST_TEXT = 16384;

/**
 * @type {{ root: string, cache: string, unfit: string, files: string[] | null, named: boolean, options: string,
 *   starts: number, compiled: boolean }}
 */
const settings = JSON.parse(readFileSync(join(__dirname, 'settings.json'), 'utf8'));
const { stringify } = JSON;
let channel = -1;

/** @param {string} event @param {object} [fields] */
function send(event, fields) {
  if (channel < 0) channel = openSync(join(__dirname, 'channel'), 'w');
  /** @type {(key: string, value: unknown) => unknown} */
  const wellFormed = (_, value) => (typeof value === 'string' ? `${Buffer.from(value.slice(0, LONGEST_TEXT))}` : value);
  const data = Buffer.from(stringify({ event, ...fields }, wellFormed));
  for (let start = 0; start < data.length; start += PART_BYTES) {
    const end = start + PART_BYTES;
    const head = Buffer.from(`${process.pid}${end < data.length ? '+' : '.'}`);
    writeSync(channel, Buffer.concat([head, data.subarray(start, end), Buffer.from('\n')]));
  }
}

/**
 * @param {'test' | 'draft'} event
 * @param {string} path
 * @param {string[]} titles The groups' titles, then the test's.
 * @param {{ status: 'Passed' | 'Failed' | 'Skipped', message?: string, retried?: boolean }} outcome
 */
function sendTest(event, path, titles, { status, message = '', retried }) {
  const names = titles.map(String);
  send(event, { path, name: names.pop(), groups: names, doctest: false, status, message, retried });
}

/** An error's message, then its stack. @param {any} error @returns {string} */
function describe(error) {
  try {
    const [message, stack] = [format('%s', error?.message ?? error), format('%s', error?.stack ?? '')];
    return stack.includes(message) ? stack : `${message}\n${stack}`;
  } catch {
    // A test can throw anything, and its getters and `toString` can throw in turn.
    return 'a value that cannot be shown was thrown';
  }
}

/** Keeps runs that the tests themselves start from being reported. */
function withdraw() {
  const { env } = process;
  env.PATH = (env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => folder !== __dirname)
    .join(delimiter);
  env.NODE_OPTIONS = (env.NODE_OPTIONS ?? '').replace(settings.options, '').trim();
  if (!env.NODE_OPTIONS) delete env.NODE_OPTIONS;
  delete env.RUN_LOG_NODE;
}

/**
 * A runner's arguments with more added, and without the flags that match `unwanted`.
 * @param {string[]} given @param {RegExp} unwanted @param {string[]} added
 */
function editArguments(given, unwanted, added) {
  /** @param {string} word @param {number} at */
  const isDropped = (word, at) =>
    unwanted.test(word) || (/^(\d+|true|false)$/.test(word) && unwanted.test(given[at - 1] ?? ''));
  const kept = given.filter((word, at) => !isDropped(word, at));
  kept.splice(kept.includes('--') ? kept.indexOf('--') : kept.length, 0, ...added);
  return kept;
}

/**
 * Calls `adapt` with the exports of each module whose path matches. What it returns, if anything, replaces them.
 * @param {RegExp} path @param {(exports: any) => unknown} adapt
 */
function whenLoaded(path, adapt) {
  const prototype = /** @type {any} */ (Module.prototype);
  const { load } = prototype;
  /** @param {string} filename @param {unknown[]} rest */
  prototype.load = function (filename, ...rest) {
    const loaded = load.call(this, filename, ...rest);
    if (path.test(filename)) this.exports = adapt(this.exports) ?? this.exports;
    return loaded;
  };
}

/** @param {string} path */
function isSelected(path) {
  return settings.files?.some((file) => (settings.compiled ? parse(file).name === parse(path).name : file === path));
}

/**
 * The named files that this start of the runner must take though it did not collect them.
 * Where a script starts it several times, they fall to the last, unless an earlier one had them.
 * @param {string[]} collected @returns {string[]}
 */
function strays(collected) {
  if (!settings.named || settings.compiled) return [];
  const record = join(__dirname, 'collected');
  appendFileSync(record, `${stringify({ pid: process.pid, collected })}\n`);
  const earlier = readFileSync(record, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  if (new Set(earlier.map(({ pid }) => pid)).size < settings.starts) return [];
  const rest = (settings.files ?? []).filter((file) => !earlier.some((start) => start.collected.includes(file)));
  appendFileSync(record, `${stringify({ pid: process.pid, collected: rest })}\n`);
  return rest;
}

module.exports = {
  files: settings.files,
  cache: settings.cache,
  unfit: settings.unfit,
  compiled: settings.compiled,
  isSelected,
  send,
  sendTest,
  describe,
  withdraw,
  editArguments,
  whenLoaded,
  strays,
};
