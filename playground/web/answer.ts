// One job's answer, as its messages come in.

import { byId, make, save } from "./dom.js";
import type { Message, Remark } from "./protocol.js";

/** A longer text would freeze the page. It can still be saved whole. */
const MOST_SHOWN = 200_000;
const MOST_REMARKS = 100;

export class Answer {
  private readonly remarks = make("div", {});
  private readonly text = make("pre", { tabIndex: 0, hidden: true });
  private readonly draft = make("pre", { className: "draft", tabIndex: 0, hidden: true });
  private readonly savers = make("div", { className: "row" });
  private readonly pictures = make("div", { className: "pictures" });
  private readonly figures = new Map<number, HTMLElement>();
  private readonly forms = { txt: [] as string[], csv: [] as string[], json: [] as string[] };
  private length = 0;

  constructor(
    private readonly spec: string,
    private readonly goTo: (place: [number, number]) => void,
    isProse: boolean,
  ) {
    this.text.classList.toggle("prose", isProse);
    byId("answer").replaceChildren(this.remarks, this.text, this.draft, this.savers, this.pictures);
  }

  private get stem(): string {
    return this.spec.replace(/\.ron$/, "");
  }

  show(message: Message): void {
    if (message.kind === "remark") this.remark(message);
    else if (message.kind === "answers") this.append({ txt: message.text, csv: message.csv, json: message.json });
    else if (message.kind === "draft") Object.assign(this.draft, { textContent: message.text.slice(0, MOST_SHOWN).trim(), hidden: false });
    else if (message.kind === "picture") this.picture(message.case, message.svg);
    else if (message.kind === "page") this.page(message.html);
  }

  private remark({ level, message, help, file, place }: Remark): void {
    if (this.remarks.childElementCount > MOST_REMARKS) return;
    const line = make("p", { className: `remark ${level}` }, make("strong", {}, `${level}: `));
    // A limit is about a whole case, and not about the line on which that begins.
    if (level === "unknown") place = null;
    if (place && file === this.spec) {
      line.append(make("button", { className: "place", onclick: () => this.goTo(place) }, `line ${place[0]}`), " ");
    } else if (place) {
      line.append(`${file}:${place.join(":")}: `);
    }
    line.append(message, ...(help ? [make("br", {}), help] : []));
    const isLast = this.remarks.childElementCount === MOST_REMARKS;
    this.remarks.append(isLast ? make("p", {}, "There are more.") : line);
  }

  private append(parts: Record<keyof Answer["forms"], string>): void {
    if (this.length === 0) parts.txt = parts.txt.replace(/^\n/, "");
    const room = MOST_SHOWN - this.length;
    this.length += parts.txt.length;
    if (room >= 0) this.text.append(parts.txt.slice(0, room), this.length > MOST_SHOWN ? "\n… Save the text for the rest." : "");
    [this.text.hidden, this.draft.hidden] = [false, true];
    for (const [form, label] of [["txt", "text"], ["csv", "CSV"], ["json", "JSON"]] as const) {
      if (parts[form] !== "" && this.forms[form].push(parts[form]) === 1) {
        this.savers.append(this.saver(label, `${this.stem}.${form}`, "text/plain", this.forms[form]));
      }
    }
  }

  private saver(label: string, name: string, type: string, parts: string[]): HTMLElement {
    return make("button", { onclick: () => save(name, type, parts) }, `Save ${label}`);
  }

  /** As an image, an SVG can run no script. */
  private picture(number: number, svg: string): void {
    const image = make("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt: `Case ${number}` });
    const figure = this.figures.get(number) ?? this.pictures.appendChild(make("figure", {}));
    figure.replaceChildren(make("figcaption", {}, image.alt), image, this.saver("SVG", `${this.stem}-${number}.svg`, "image/svg+xml", [svg]));
    this.figures.set(number, figure);
  }

  private page(html: string): void {
    const frame = make("iframe", { title: "The report" });
    frame.sandbox.add("allow-scripts");
    frame.srcdoc = html;
    this.pictures.after(frame);
    this.savers.append(this.saver("report", `${this.stem}.html`, "text/html", [html]));
  }
}
