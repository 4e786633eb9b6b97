// Decides what can be typed at the cursor in a HOT template or an environment.

import { at, keysOf, locate, outlineOf, textOf } from "./yaml-outline.js";

/**
 * @import { Completion, CompletionContext } from "../vendor/codemirror/codemirror.js"
 * @import { Outline } from "./yaml-outline.js"
 *
 * @typedef {{doc: string, kind: string, required: boolean, choices: string[], properties: Record<string, Property>}} Property
 * @typedef {{doc: string, properties: Record<string, Property>, attributes: Record<string, string>}} Type
 * @typedef {{path: string, role: string, text: string}} File
 *
 * @typedef {object} Vocabulary From dashboard/presenters/completions.py.
 * @property {Record<string, string[]>} keys
 * @property {string[]} parameterTypes
 * @property {Record<string, Record<"values" | "conditions", Record<string, string>>>} versions
 * @property {Record<string, Type>} types
 */

const VERSION = "heat_template_version";
const PSEUDO_PARAMETERS = ["OS::stack_name", "OS::stack_id", "OS::project_id"];
const WORD_BEFORE = /(?:[\w./][\w./-]*(?:::?[\w./-]+)*(?:::)?)?$/;
const WORD_AFTER = /^[\w./-]*(?:::[\w./-]+)*/;
/** The path of a resource, or of the member that a group defines. */
const DEFINITION = /^resources\n[^\n]+(?:\nproperties\n(?:resource_def|resource)(?=\n|$))*/;

/**
 * @param {CompletionContext} context
 * @param {Vocabulary} vocabulary
 * @param {File} file the one that is being edited
 * @param {File[]} others
 */
export function complete({ state, pos, explicit }, vocabulary, file, others) {
  const line = state.doc.lineAt(pos);
  const typed = state.sliceDoc(line.from, pos).match(WORD_BEFORE)?.[0] ?? "";
  const from = pos - typed.length;
  const to = pos + (state.sliceDoc(pos, line.to).match(WORD_AFTER)?.[0].length ?? 0);
  // A list that opened unasked on an empty word would take the Enter that was meant for a new line.
  const place = (typed || explicit) && locate(state.sliceDoc(0, from), state.sliceDoc(to));
  if (!place) return null;
  const scope = new Scope(vocabulary, file, others, place.outline);
  const colon = state.sliceDoc(to, to + 1) === ":" ? "" : ": ";
  const taken = keysOf(at(place.outline, ...place.path));
  const options = place.isKey
    ? scope.keys(place.path).filter((it) => !taken.includes(it.label)).map((it) => ({ ...it, apply: it.label + colon }))
    : scope.values(place.path);
  // Nor should it take the Enter after a value that is already complete.
  if (!explicit && !place.isKey && options.some((it) => it.label === typed)) return null;
  return { from, options };
}

/** @param {string[]} labels */
const plain = (labels) => labels.map((label) => ({ label }));

/**
 * The path of `name` when it is written in the file `from`.
 * @param {string} from
 * @param {string} name
 */
function resolve(from, name) {
  const parts = from.split("/").slice(0, -1);
  for (const part of name.split("/")) {
    if (part === "..") parts.pop();
    else if (part !== ".") parts.push(part);
  }
  return parts.join("/");
}

/**
 * How the file `from` names the file `to`.
 * @param {string} from
 * @param {string} to
 */
function relative(from, to) {
  if (to.includes("://")) return to;
  const [folders, parts] = [from.split("/").slice(0, -1), to.split("/")];
  while (folders.length && folders[0] === parts[0]) {
    folders.shift();
    parts.shift();
  }
  return "../".repeat(folders.length) + parts.join("/");
}

/**
 * A template as a resource type: its parameters are the properties, and its outputs the attributes.
 * @param {Outline} template
 * @returns {Type}
 */
function typeFrom(template) {
  /** @param {string[]} keys */
  const text = (...keys) => textOf(at(template, ...keys));
  const properties = keysOf(at(template, "parameters")).map((name) => {
    const required = at(template, "parameters", name, "default") === undefined;
    return [name, { doc: text("parameters", name, "description"), kind: text("parameters", name, "type"), required, choices: [], properties: {} }];
  });
  const attributes = keysOf(at(template, "outputs")).map((name) => [name, text("outputs", name, "description")]);
  return { doc: text("description"), properties: Object.fromEntries(properties), attributes: Object.fromEntries(attributes) };
}

/** The names that one file can use. */
class Scope {
  /**
   * @param {Vocabulary} vocabulary
   * @param {File} file
   * @param {File[]} others
   * @param {Outline} outline
   */
  constructor(vocabulary, file, others, outline) {
    this.vocabulary = vocabulary;
    this.file = file;
    this.others = others;
    this.outline = outline;
    this.templates = others.filter((it) => it.text.includes(VERSION));
  }

  /**
   * The keys of the map at `path`.
   * @param {string[]} path
   * @returns {Completion[]}
   */
  keys(path) {
    const [{ keys }, [section]] = [this.vocabulary, path];
    if (this.file.role === "environment") return path.length ? this.#environmentKeys(path) : plain(keys.environment);
    if (!path.length) return plain(keys.template);
    if (path.length === 1 || section === "parameter_groups") return [];
    if (path.length === 2 && section !== "conditions") return plain(keys[section] ?? []);
    if (section === "parameters") return [];
    const { definition, inside } = this.#definitionAt(path);
    if (definition && !inside.length) return [...plain(["type", "properties", "metadata"]), ...this.#functions(path)];
    const properties = Object.entries(this.#propertyAt(path)?.properties ?? {}).map(([label, it]) => ({
      label,
      detail: it.required ? `${it.kind}, required` : it.kind,
      info: it.doc,
      boost: it.required ? 2 : 1,
    }));
    const isAlone = !keysOf(at(this.outline, ...path)).length; // a call is a map with one key
    return [...properties, ...(isAlone ? this.#functions(path) : [])];
  }

  /**
   * The values that suit the scalar at `path`.
   * @param {string[]} path
   * @returns {Completion[]}
   */
  values(path) {
    if (this.file.role === "environment") return path[0] === "resource_registry" ? this.#types() : [];
    /** @param {RegExp} pattern */
    const isAt = (pattern) => pattern.test(path.join(" "));
    const { definition, inside } = this.#definitionAt(path);
    if (path[0] === VERSION) return plain(Object.keys(this.vocabulary.versions));
    if (path[0] === "parameters") return path[2] === "type" ? plain(this.vocabulary.parameterTypes) : [];
    if (definition && inside.join() === "type") return this.#types();
    if (isAt(/^parameter_groups \d+ parameters \d+$/)) return this.#declared("parameters");
    if (isAt(/ get_param( 0)?$/)) return [...this.#declared("parameters"), ...PSEUDO_PARAMETERS.map((label) => ({ label, boost: -1 }))];
    if (isAt(/ (get_resource|get_attr 0|depends_on( \d+)?)$/)) {
      return this.#declared("resources").filter((it) => !definition || it.label !== path[1]);
    }
    if (isAt(/ get_attr 1$/)) {
      const name = textOf(at(this.outline, ...path.slice(0, -1), "0"));
      const attributes = this.#typeOf(at(this.outline, "resources", name))?.attributes ?? {};
      return Object.entries(attributes).map(([label, info]) => ({ label, info }));
    }
    if (isAt(/ get_file$/)) return plain(this.others.map((it) => relative(this.file.path, it.path)));
    if (isAt(/ (condition|if 0)$/)) return this.#declared("conditions");
    const property = this.#propertyAt(path);
    // The first word of a list item may be a key that has no colon yet.
    const keys = isAt(/ \d+$/) ? this.keys(path).map((it) => ({ ...it, apply: `${it.label}: ` })) : [];
    return [...plain(property?.kind === "boolean" ? ["true", "false"] : (property?.choices ?? [])), ...keys];
  }

  /** @param {string[]} path */
  #environmentKeys([section, ...deeper]) {
    if (deeper.length || !section.startsWith("parameter")) return [];
    const templates = this.templates.filter((it) => section !== "parameters" || it.role === "template");
    return plain([...new Set(templates.flatMap((it) => keysOf(at(outlineOf(it.text), "parameters"))))]);
  }

  /** @param {string} section */
  #declared(section) {
    return keysOf(at(this.outline, section)).map((label) => ({ label, detail: textOf(at(this.outline, section, label, "type")) }));
  }

  /** @param {string[]} path */
  #functions(path) {
    const { versions } = this.vocabulary;
    const version = versions[textOf(at(this.outline, VERSION))] ?? Object.values(versions).at(-1);
    const isCondition = path[0] === "conditions" || path[2] === "condition" || / if 0( |$)/.test(path.join(" "));
    return Object.entries(version[isCondition ? "conditions" : "values"]).map(([label, form]) => ({ label, detail: "function", info: `${label}: ${form}` }));
  }

  #types() {
    const children = this.templates.filter((it) => it.role !== "template");
    return [
      ...children.map((it) => ({ label: relative(this.file.path, it.path), detail: "template", boost: 1 })),
      ...[...this.#aliases()].map(([label, { target }]) => ({ label, detail: target, boost: 1 })),
      ...Object.entries(this.vocabulary.types).map(([label, it]) => ({ label, info: it.doc })),
    ];
  }

  /** The types that the environments define. A later environment wins. */
  #aliases() {
    /** @type {Map<string, {target: string, writtenIn: string}>} */
    const aliases = new Map();
    for (const { path, text } of this.others.filter((it) => it.role === "environment")) {
      const registry = at(outlineOf(text), "resource_registry");
      for (const name of keysOf(registry).filter((it) => it !== "base_url" && !it.endsWith("*"))) {
        const target = textOf(at(registry, name));
        if (target) aliases.set(name, { target, writtenIn: path });
      }
    }
    return aliases;
  }

  /**
   * @param {Outline | undefined} definition
   * @returns {Type | undefined}
   */
  #typeOf(definition) {
    const name = textOf(at(definition, "type"));
    const { target, writtenIn } = this.#aliases().get(name) ?? { target: name, writtenIn: this.file.path };
    const child = this.templates.find((it) => [resolve(writtenIn, target), target].includes(it.path));
    return child ? typeFrom(outlineOf(child.text)) : this.vocabulary.types[target];
  }

  /**
   * The innermost resource definition around `path`, and the rest of the path.
   * @param {string[]} path
   */
  #definitionAt(path) {
    const depth = path.join("\n").match(DEFINITION)?.[0].split("\n").length ?? 0;
    return { definition: depth ? at(this.outline, ...path.slice(0, depth)) : undefined, inside: path.slice(depth) };
  }

  /**
   * The schema of the value at `path`. A list and its items share one.
   * @param {string[]} path
   * @returns {Partial<Property> | undefined}
   */
  #propertyAt(path) {
    const { definition, inside } = this.#definitionAt(path);
    if (inside[0] !== "properties") return undefined;
    /** @type {Partial<Property> | undefined} */
    let found = this.#typeOf(definition);
    for (const key of inside.slice(1).filter((it) => !/^\d+$/.test(it))) found = found?.properties?.[key];
    return found;
  }
}
