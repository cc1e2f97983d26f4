// The spec's editor, with the engine's errors marked in it.

import { StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { rust } from "@codemirror/legacy-modes/mode/rust";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension, Prec } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { minimalSetup } from "codemirror";

import type { Remark } from "./protocol.js";

export class Editor {
  private readonly view: EditorView;
  private readonly extensions: Extension[];

  constructor(parent: HTMLElement, onEdit: () => void, onSolve: () => void) {
    this.extensions = [
      minimalSetup,
      lineNumbers(),
      lintGutter(),
      // RON is written as Rust's values are.
      StreamLanguage.define(rust),
      syntaxHighlighting(classHighlighter),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Spec" }),
      EditorView.updateListener.of((update) => update.docChanged && onEdit()),
      Prec.high(keymap.of([{ key: "Mod-Enter", run: (): boolean => (onSolve(), true) }])),
    ];
    this.view = new EditorView({ parent });
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  /** Shows another document, with no history. */
  open(doc: string): void {
    this.view.setState(EditorState.create({ doc, extensions: this.extensions }));
  }

  /** An edit that can be undone. */
  replace(insert: string): void {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert } });
  }

  mark(remarks: Remark[]): void {
    const diagnostics = remarks.flatMap(({ level, message, help, place }): Diagnostic[] => {
      if (!place || level === "unknown") return [];
      const from = this.position(place);
      const to = this.view.state.wordAt(from)?.to ?? from + 1;
      const end = Math.min(Math.max(to, from + 1), this.view.state.doc.length);
      return [{ from, to: end, severity: level, message: help ? `${message}\n${help}` : message }];
    });
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  goTo(place: [number, number]): void {
    this.view.dispatch({ selection: { anchor: this.position(place) }, scrollIntoView: true });
    this.view.focus();
  }

  /** The engine counts characters from 1, and the editor counts UTF-16 units. */
  private position([line, column]: [number, number]): number {
    const { doc } = this.view.state;
    const { from, text } = doc.line(Math.min(Math.max(line, 1), doc.lines));
    return from + [...text].slice(0, column - 1).join("").length;
  }
}
