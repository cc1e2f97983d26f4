// The files that the user has added, each with a menu of what it serves as.

import { make } from "./dom.js";
import type { Attachment } from "./protocol.js";

/** Whether a spec's text names the file. */
export function names(spec: string, file: string): boolean {
  return spec.includes(`"${file}"`) || spec.includes(`/${file}"`);
}

export class Attachments {
  files: Attachment[] = [];
  private tables: string[] = [];
  /** A file that nothing has been answered with may be for a spec that is yet to come. */
  private beforeUnused: Attachment[] | undefined;

  constructor(
    private readonly list: HTMLElement,
    private readonly onChange: () => void,
  ) {}

  show(files: Attachment[]): void {
    this.files = files;
    this.list.replaceChildren(...files.map((file) => this.row(file)));
  }

  knowTables(tables: string[]): void {
    if (tables.join("\n") === this.tables.join("\n")) return;
    this.tables = tables;
    this.show(this.files);
  }

  /** The names of the files that have this role. */
  playing(role: string): string[] {
    return this.files.filter((file) => file.role === role).map((file) => file.name);
  }

  /** Files that come together may all give cases, in place of earlier ones. */
  add(added: Omit<Attachment, "role">[], spec: string): void {
    this.beforeUnused ??= this.files.map((file) => ({ ...file }));
    const files = added.map((file) => ({ ...file, role: this.likelyRole(file.name, spec) }));
    if (files.some((file) => file.role === "data")) this.recast(this.playing("data"), "named");
    for (const file of files) {
      this.files = [...this.files.filter((other) => other.name !== file.name), file];
      this.cast(file, file.role);
    }
  }

  recast(chosen: string[], role: string): void {
    for (const file of this.files) if (chosen.includes(file.name)) this.cast(file, role);
  }

  /** Goes back to the files and roles before those that are still unused, and gives those. */
  takeUnused(): Attachment[] {
    if (!this.beforeUnused) return [];
    const before = this.beforeUnused;
    const unused = this.files.filter((file) => !before.some((it) => it.content === file.content));
    this.beforeUnused = undefined;
    this.show(before);
    this.onChange();
    return unused;
  }

  /** The files so far belong to this spec. */
  settle(): void {
    this.beforeUnused = undefined;
  }

  /** A wrong guess at a table would give a wrong answer, so the user chooses where there is doubt. */
  private likelyRole(name: string, spec: string): string {
    if (names(spec, name)) return "named";
    const called = this.tables.filter((it) => name.toLowerCase().includes(it.toLowerCase()));
    const isLog = /\breadings\s*:/.test(spec) && !/\.(json|dzn)$/i.test(name);
    const tables = /\.(csv|tsv)$/i.test(name) ? (called.length ? called : this.tables) : [];
    const roles = [...tables.map((table) => `table ${table}`), ...(isLog && !called.length ? ["log"] : [])];
    return roles.length > 1 ? "" : (roles.at(0) ?? "data");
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
    const options = [...roles].map((value) => make("option", { value }, value === "" ? "choose its use…" : (words[value] ?? `as ${value}`)));
    const menu = make("select", { ariaLabel: `Use of ${file.name}` }, ...options);
    menu.value = file.role;
    menu.onchange = (): void => {
      this.cast(file, menu.value);
      this.list.querySelectorAll("select")[this.files.indexOf(file)].focus();
    };
    const remove = make("button", { ariaLabel: `Remove ${file.name}` }, "Remove");
    remove.onclick = (): void => {
      this.beforeUnused = this.beforeUnused?.filter((other) => other.name !== file.name);
      this.show(this.files.filter((other) => other !== file));
      this.onChange();
    };
    return make("li", { className: "row" }, make("code", {}, file.name), menu, remove);
  }
}
