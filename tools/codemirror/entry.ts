// The parts of CodeMirror that Hearth uses. The bundle holds nothing else.

export { autocompletion, type Completion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
export { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
export { yaml, yamlLanguage } from "@codemirror/lang-yaml";
export { bracketMatching, syntaxHighlighting } from "@codemirror/language";
export { type Diagnostic, lintGutter, nextDiagnostic, setDiagnostics } from "@codemirror/lint";
export { searchKeymap } from "@codemirror/search";
export { Compartment } from "@codemirror/state";
export { EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder } from "@codemirror/view";
export type { SyntaxNode } from "@lezer/common";
export { classHighlighter } from "@lezer/highlight";
