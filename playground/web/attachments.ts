// The files that the user has added, each with a menu of what it serves as.

import { make } from "./dom.js";
import type { Attachment } from "./protocol.js";

export class Attachments {
  files: Attachment[] = [];
  private tables: string[] = [];

  constructor(
    private readonly list: HTMLElement,
    private readonly onChange: () => void,
  ) {}

  show(files: Attachment[]): void {
    this.files = files;
    this.list.replaceChildren(...files.map((file) => this.row(file)));
  }

  knowTables(names: string[]): void {
    if (names.join("\n") === this.tables.join("\n")) return;
    this.tables = names;
    this.show(this.files);
  }

  /** Files that come together may all give cases, in place of earlier ones. */
  add(added: Omit<Attachment, "role">[], spec: string): void {
    const files = added.map((file) => ({ ...file, role: this.likelyRole(file.name, spec) }));
    if (files.some((file) => file.role === "data")) this.setCasesAside();
    for (const file of files) {
      this.files = [...this.files.filter((other) => other.name !== file.name), file];
      this.cast(file, file.role);
    }
  }

  /** Lets the spec's own cases count again. Gives the names of the files that had replaced them. */
  setCasesAside(): string[] {
    const files = this.files.filter((file) => file.role === "data");
    for (const file of files) this.cast(file, "named");
    return files.map((file) => file.name);
  }

  private likelyRole(name: string, spec: string): string {
    if (spec.includes(`"${name}"`) || spec.includes(`/${name}"`)) return "named";
    if (/\breadings\s*:/.test(spec) && !/\.(json|dzn)$/i.test(name)) return "log";
    const table = this.tables.find((it) => name.toLowerCase().includes(it.toLowerCase())) ?? this.tables.at(0);
    return table !== undefined && /\.(csv|tsv)$/i.test(name) ? `table ${table}` : "data";
  }

  /** A table has only one file. */
  private cast(file: Attachment, role: string): void {
    for (const other of this.files) if (other.role === role && role.startsWith("table ")) other.role = "named";
    file.role = role;
    this.show(this.files);
    this.onChange();
  }

  private row(file: Attachment): HTMLElement {
    const words: Record<string, string> = { named: "only if the spec names it", data: "as the cases", log: "as a log" };
    const roles = new Set([...Object.keys(words), ...this.tables.map((name) => `table ${name}`), file.role]);
    const options = [...roles].map((value) => make("option", { value }, words[value] ?? `as ${value}`));
    const menu = make("select", { ariaLabel: `Use of ${file.name}` }, ...options);
    menu.value = file.role;
    menu.onchange = (): void => {
      this.cast(file, menu.value);
      this.list.querySelectorAll("select")[this.files.indexOf(file)].focus();
    };
    const remove = make("button", { ariaLabel: `Remove ${file.name}` }, "Remove");
    remove.onclick = (): void => {
      this.show(this.files.filter((other) => other !== file));
      this.onChange();
    };
    return make("li", { className: "row" }, make("code", {}, file.name), menu, remove);
  }
}
