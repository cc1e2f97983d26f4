// The page: its controls, and the jobs that they start.

import { Answer } from "./answer.js";
import { Attachments } from "./attachments.js";
import * as documents from "./documents.js";
import { byId, make, save } from "./dom.js";
import { Editor } from "./editor.js";
import { type Running, start } from "./engine.js";
import type { Action, Message, Remark, Request, Task } from "./protocol.js";

const CHECK_AFTER = 500;
const QUESTIONS: Record<string, unknown> = { Sample: { Sample: { n: 3, seed: 1 } }, List: { List: { n: 100 } } };

const editor = new Editor(byId("editor"), edited, () => run("solve"));
const attachments = new Attachments(byId("files"), () => {
  documents.rememberFiles(source, attachments.files).catch(() => say("The browser cannot keep these files."));
});
const menu = byId<HTMLSelectElement>("example");
let source = documents.example("");
/** A spec from a link is not even checked until the user has run it. */
let isTrusted = true;
let running: Running | undefined;
let checking: Running | undefined;
let timer: ReturnType<typeof setTimeout> | undefined;

const valueOf = (id: string): string => byId<HTMLInputElement>(id).value.trim();
const name = (): string => (source.isLink ? "spec.ron" : documents.nameOf(source.example));

function say(text: string): void {
  byId("status").textContent = text;
}

function setRunning(job: Running | undefined): void {
  running?.abandon();
  running = job;
  byId<HTMLButtonElement>("stop").disabled = !job;
  byId("answer").ariaBusy = String(Boolean(job));
}

function open(next: documents.Source): void {
  setRunning(undefined);
  source = next;
  isTrusted = !next.isLink;
  if (!next.isLink) documents.remember("open", next.key);
  menu.value = next.isLink ? "" : next.key;
  editor.open(documents.recall(next.key) ?? next.original);
  attachments.show([]);
  void documents.recallFiles(next).then((files) => source === next && files.length && attachments.show(files));
  byId("answer").replaceChildren();
  say(next.isLink ? "This spec comes from a link. Nothing runs until you press a button." : "Press Solve.");
  checkSoon();
}

function openCurrent(): void {
  const current = documents.current();
  open(current ?? documents.example(""));
  if (!current) say("The link is not whole, so this is an example.");
}

function edited(): void {
  if (!documents.remember(source.key, editor.text)) say("The browser cannot keep your edits. Save the spec.");
  checkSoon();
}

function task(request: Omit<Request, "name" | "text">): Task {
  return {
    request: { ...request, name: name(), text: editor.text },
    files: [...attachments.files, ...documents.filesBeside(source)],
  };
}

/** Gathers a job's remarks on the spec, and marks them at its end unless the text has changed. */
function marker(): (message: Message) => void {
  const [text, remarks] = [editor.text, [] as Remark[]];
  return (message) => {
    if (message.kind === "tables") attachments.knowTables(message.names);
    else if (message.kind === "remark" && message.file === name()) remarks.push(message);
    else if (message.kind === "done" && text === editor.text) editor.mark(remarks);
  };
}

function checkSoon(): void {
  clearTimeout(timer);
  checking?.abandon();
  if (isTrusted) timer = setTimeout(() => (checking = start(task({ action: "check" }), marker())), CHECK_AFTER);
}

function requestOf(action: Action): Omit<Request, "name" | "text"> {
  const [question, number, variable] = [valueOf("question"), valueOf("case"), valueOf("variable")];
  const request = { action, case: number === "" ? undefined : Number(number) };
  if (action === "explain") return request;
  if (action === "generate") return { ...request, seed: Math.floor(Math.random() * 1e9), grade: valueOf("grade") };
  const ask = question === "" ? undefined : (QUESTIONS[question] ?? question);
  return { ...request, ask, about: action === "why" && variable !== "" ? [variable, valueOf("value")] : undefined };
}

function run(action: Action): void {
  if (!byId<HTMLInputElement>("case").reportValidity()) return;
  isTrusted = true;
  clearTimeout(timer);
  checking?.abandon();
  const [answer, mark, began] = [new Answer(name(), (place) => editor.goTo(place)), marker(), performance.now()];
  let [standing, isOpen] = ["", false];
  say("Working…");
  const hear = (message: Message): void => {
    answer.show(message);
    mark(message);
    if (message.kind === "progress") {
      standing = (message.case > 0 ? `Case ${message.case}: ` : "") + message.text;
      say(standing);
    } else if (message.kind === "remark") {
      isOpen ||= message.level === "unknown";
    } else if (message.kind === "spec") {
      editor.replace(message.text);
      answer.show({ kind: "answers", text: "A new puzzle is in the editor. Undo brings back the old one.", csv: "", json: "" });
    } else if (message.kind === "done") {
      setRunning(undefined);
      const seconds = ((performance.now() - began) / 1000).toFixed(2);
      say(isOpen ? `Stopped after ${seconds} s. ${standing}` : `Done in ${seconds} s.`);
    }
  };
  setRunning(start(task(requestOf(action)), hear));
  byId("status").scrollIntoView({ block: "nearest" });
}

async function take(files: File[]): Promise<void> {
  for (const file of files) {
    const content = new Uint8Array(await file.arrayBuffer());
    if (!/\.ron$/i.test(file.name)) {
      attachments.add(file.name, content, editor.text);
      continue;
    }
    // The files that came with a spec get their roles from its text.
    await new Promise<void>((resolve) =>
      start({ decode: { name: file.name, role: "named", content } }, (message) => {
        if (message.kind === "spec") editor.replace(message.text);
        else if (message.kind === "remark") say(message.message);
        else resolve();
      }),
    );
  }
}

function takeSpecsFirst(files: FileList | null | undefined): void {
  const isSpec = (file: File): number => Number(/\.ron$/i.test(file.name));
  take([...(files ?? [])].sort((a, b) => isSpec(b) - isSpec(a))).catch((cause) => say(String(cause)));
}

async function share(): Promise<void> {
  const link = documents.link(source, editor.text);
  const field = make("input", { value: link, readOnly: true, ariaLabel: "The link", id: "link" });
  const isCopied = await navigator.clipboard?.writeText(link).then(() => true, () => false);
  say(`${isCopied ? "The link is copied." : "Copy this link."} It holds the spec, and not your files. `);
  byId("status").append(field);
  field.select();
}

for (const [label, paths] of documents.examplesByKind()) {
  const options = paths.map((value) => make("option", { value }, value.replace(/^(puzzles|jobs)\/|\.ron$/g, "")));
  menu.append(make("optgroup", { label }, ...options));
}
menu.onchange = (): void => {
  if (location.hash) history.pushState(null, "", location.href.split("#")[0]);
  open(documents.example(menu.value));
};
for (const button of document.querySelectorAll<HTMLElement>("[data-action]")) {
  button.onclick = (): void => run(button.dataset.action as Action);
}
byId("stop").onclick = (): void => {
  running?.stop();
  say("Stopping…");
};
byId("reset").onclick = (): void => editor.replace(source.original);
byId("share").onclick = share;
byId("save").onclick = (): void => save(name(), "text/plain", [editor.text]);
byId("add").onclick = (): void => byId("chooser").click();
byId("chooser").onchange = (): void => {
  const chooser = byId<HTMLInputElement>("chooser");
  takeSpecsFirst(chooser.files);
  chooser.value = "";
};
addEventListener("dragover", (event) => event.preventDefault());
// It is heard before the editor, which would paste the file's text.
addEventListener(
  "drop",
  (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    event.stopPropagation();
    takeSpecsFirst(event.dataTransfer.files);
  },
  { capture: true },
);
addEventListener("hashchange", openCurrent);
openCurrent();
