// CodeMirror, with shading languages and the compiler's messages.

import { StreamLanguage } from "@codemirror/language";
import { clike } from "@codemirror/legacy-modes/mode/clike";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { EditorView, basicSetup } from "codemirror";

const KEYWORDS = `alias break buffer case cbuffer const constant continue default device discard do else enable flat fn for
  fragment if in inout kernel layout let loop namespace out override precision register return shared static struct switch
  template uniform using var vertex while`;
const TYPE = /^(void|bool|u?int|float|half|double|[iuf](16|32)|[biud]?(vec|mat)\d|array|[iu]?(sampler|texture|image)(\d|_|$)|(RW)?Texture|Sampler)/;

const highlighting = StreamLanguage.define(
  clike({
    name: "shader",
    keywords: Object.fromEntries(KEYWORDS.split(/\s+/).map((word) => [word, true])),
    types: (word) => TYPE.test(word) && !/^(int|float|half|bool|array)[a-wyz]{2}/.test(word),
    atoms: { true: true, false: true },
    hooks: { "#": (stream) => stream.eatWhile(/\w/) && "meta", "@": (stream) => stream.eatWhile(/\w/) && "meta" },
  }),
);

/** An editor in `parent`, which can be edited if there is an `onChange`. */
export function createEditor(parent, onChange) {
  const editing = [lintGutter(), EditorView.updateListener.of((update) => update.docChanged && onChange())];
  return new EditorView({ parent, extensions: [basicSetup, highlighting, onChange ? editing : EditorState.readOnly.of(true)] });
}

export function setText(editor, text) {
  editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: text } });
}

export function underline(editor, messages) {
  const { doc } = editor.state;
  // The compiler counts code points, and the editor UTF-16 units.
  const offset = (number, column) => {
    const line = doc.line(Math.max(1, Math.min(number, doc.lines)));
    return line.from + [...line.text].slice(0, column - 1).join("").length;
  };
  const diagnostics = messages.map(({ severity, message, notes, location: at }) => {
    const from = at ? offset(at.line, at.column) : 0;
    const to = at ? Math.max(from, offset(at.end_line, at.end_column)) : 0;
    return { from, to, severity, message: [message, ...notes.map((note) => note.message)].join("\n") };
  });
  editor.dispatch(setDiagnostics(editor.state, diagnostics));
}
