// Reads YAML that is half typed, with CodeMirror's parser, which tolerates errors.

import { yamlLanguage } from "../vendor/codemirror/codemirror.js";

/** @import { SyntaxNode } from "../vendor/codemirror/codemirror.js" */

/**
 * A scalar's text, or a collection's entries. A list's keys are "0", "1" and so on.
 * @typedef {string | Entries} Outline
 */

/** @extends {Map<string, Outline>} */
class Entries extends Map {}

/** Stands in for the word at the cursor, so that the parser finds a node there. */
const CURSOR = "__cursor__";
const SCALAR = /^(?!Block).*Literal$/;
const VALUE = /Literal$|Mapping$|Sequence$|^(Document|Tagged|Anchored)$/;

/** @param {string} text */
export const outlineOf = (text) => read(yamlLanguage.parser.parse(text).topNode, text);

/**
 * The outline of a text in which a word is being typed between `before` and `after`, and the keys
 * that lead to that word. Null inside a comment or a longer text.
 * @param {string} before
 * @param {string} after
 */
export function locate(before, after) {
  const [start, end] = [before.slice(before.lastIndexOf("\n") + 1), after.split("\n", 1)[0]];
  // A word alone on its line is a key that lacks its colon, and open brackets lack their ends.
  const colon = /^ *$/.test(start) && !end.trim() ? ":" : "";
  const finish = (/** @type {string} */ added) => outlineOf(before + CURSOR + end + added + after.slice(end.length));
  const outline = finish(colon + closingBrackets(start + end));
  const found = find(outline, []);
  return found && { outline, ...found };
}

/**
 * @param {Outline | undefined} outline
 * @param {string[]} keys
 * @returns {Outline | undefined}
 */
export const at = (outline, ...keys) => keys.reduce((it, key) => (it instanceof Map ? it.get(key) : undefined), outline);

/** @param {Outline | undefined} outline */
export const keysOf = (outline) => (outline instanceof Map ? [...outline.keys()].filter((it) => it !== CURSOR) : []);

/** @param {Outline | undefined} outline */
export const textOf = (outline) => (typeof outline === "string" ? outline : "");

/**
 * @param {SyntaxNode | undefined} node
 * @param {string} text
 * @returns {Outline}
 */
function read(node, text) {
  if (!node) return "";
  if (SCALAR.test(node.name)) return text.slice(node.from, node.to).replace(/^(["'])(.*)\1$/s, "$2");
  if (node.name.endsWith("Sequence")) return new Entries(node.getChildren("Item").map((it, index) => [String(index), read(it, text)]));
  if (node.name.endsWith("Mapping")) {
    return new Entries(node.getChildren("Pair").map((it) => [textOf(read(it.getChild("Key") ?? undefined, text)), read(it, text)]));
  }
  let child = node.firstChild;
  while (child && !VALUE.test(child.name)) child = child.nextSibling;
  return read(child ?? undefined, text);
}

/**
 * @param {Outline} outline
 * @param {string[]} path
 * @returns {{path: string[], isKey: boolean} | null}
 */
function find(outline, path) {
  if (typeof outline === "string") return outline === CURSOR ? { path, isKey: false } : null;
  if (outline.has(CURSOR)) return { path, isKey: true };
  for (const [key, value] of outline) {
    const found = find(value, [...path, key]);
    if (found) return found;
  }
  return null;
}

/** @param {string} line */
function closingBrackets(line) {
  const open = [];
  for (const [bracket] of line.replace(/"[^"]*"|'[^']*'/g, "").matchAll(/[{}[\]]/g)) {
    if ("{[".includes(bracket)) open.unshift(bracket === "{" ? "}" : "]");
    else open.shift();
  }
  return open.join("");
}
