// The page: its controls, and the jobs that they start.

import { Answer } from "./answer.js";
import { Attachments, names } from "./attachments.js";
import * as documents from "./documents.js";
import { byId, make, save } from "./dom.js";
import { Editor } from "./editor.js";
import { type Running, start } from "./engine.js";
import type { Action, Attachment, Message, Remark, Request, Task } from "./protocol.js";

const CHECK_AFTER = 500;
const QUESTIONS: Record<string, unknown> = { Sample: { Sample: { n: 3, seed: 1 } }, List: { List: { n: 100 } } };

const editor = new Editor(byId("editor"), edited, () => run("solve"));
const attachments = new Attachments(byId("files"), filesChanged);
const menu = byId<HTMLSelectElement>("example");
let source = documents.byKey("");
/** A spec from a link is not even checked until the user has run it. */
let isTrusted = true;
let running: Running | undefined;
let isStopping = false;
let checking: Running | undefined;
let timer: ReturnType<typeof setTimeout> | undefined;
/** The texts before and after Generate, and the files that gave the cases before. Undo brings those back too. */
let generated: { before: string; after: string; cases: string[] } | undefined;

const valueOf = (id: string): string => byId<HTMLInputElement>(id).value.trim();
const name = (): string => (source.isLink ? "spec.ron" : documents.nameOf(source.key));

function say(text: string): void {
  byId("status").textContent = text;
}

function setRunning(job: Running | undefined): void {
  running?.abandon();
  running = job;
  byId<HTMLButtonElement>("stop").disabled = !job;
  byId("answer").ariaBusy = String(Boolean(job));
}

/** It is done once the spec's files are back. */
async function open(next: documents.Source): Promise<void> {
  setRunning(undefined);
  [source, generated] = [next, undefined];
  isTrusted = !next.isLink;
  if (!next.isLink) documents.remember("open", next.key);
  byId("own").replaceChildren(...documents.ownKeys().map((value) => make("option", { value }, documents.nameOf(value))));
  byId("own").hidden = !byId("own").hasChildNodes();
  menu.value = next.isLink ? "" : next.key;
  for (const field of byId("options").querySelectorAll<HTMLInputElement>("input, select")) field.value = "";
  editor.open(documents.recall(next.key) ?? next.original);
  offerFiles(documents.filesBeside(next).filter((file) => next.original.includes(`"${file.name}"`)));
  attachments.settle();
  attachments.knowTables([]);
  attachments.show([]);
  byId("answer").replaceChildren();
  say(next.isLink ? "This spec comes from a link. Nothing runs until you press a button." : "Press Solve.");
  checkSoon();
  const files = await documents.recallFiles(next);
  if (source === next && files.length) attachments.show(files);
}

/** An example's files are patterns for the user's own. */
function offerFiles(files: Attachment[]): void {
  const buttons = files.map(({ name, content }) =>
    make("button", { title: "Save this file", onclick: () => save(name, "text/plain", [new TextDecoder().decode(content)]) }, name),
  );
  byId("beside").replaceChildren("It reads", ...buttons);
  byId("beside").hidden = files.length === 0;
}

function openCurrent(): void {
  const current = documents.current();
  void open(current ?? documents.byKey(""));
  if (!current) say("The link is not whole, so this is an example.");
}

function filesChanged(): void {
  setRunning(undefined);
  byId("answer").replaceChildren();
  say(doubt() ?? "Press Solve.");
  documents.rememberFiles(source, attachments.files).catch(() => say("The browser cannot keep these files."));
  checkSoon();
}

function doubt(): string | undefined {
  return attachments.playing("").map((file) => `Choose what ${file} is for, in the menu beside it.`).at(0);
}

function edited(): void {
  if (generated?.after === editor.text) attachments.recast(generated.cases, "named");
  else if (generated?.before === editor.text) attachments.recast(generated.cases, "data");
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
  if (action === "explain" || action === "draw") return request;
  if (action === "generate") return { ...request, seed: Math.floor(Math.random() * 1e9), grade: valueOf("grade") };
  const ask = question === "" ? undefined : (QUESTIONS[question] ?? question);
  return { ...request, ask, about: action === "why" && variable !== "" ? [variable, valueOf("value")] : undefined };
}

/** With a `notice`, that is all that the status says. */
function run(action: Action, notice?: string): void {
  if (!byId<HTMLInputElement>("case").reportValidity()) return;
  const isHalfAsked = action === "why" && (valueOf("variable") === "") !== (valueOf("value") === "");
  const obstacle = isHalfAsked ? "Under Options, give both a variable and a value, or neither." : doubt();
  if (obstacle) return say(obstacle);
  isTrusted = true;
  clearTimeout(timer);
  checking?.abandon();
  const answer = new Answer(name(), (place) => editor.goTo(place), action !== "solve");
  const [mark, began] = [marker(), performance.now()];
  let [standing, isOpen, isRefused] = ["", false, false];
  isStopping = false;
  say(notice ?? "Working…");
  const hear = (message: Message): void => {
    answer.show(message);
    mark(message);
    if (message.kind === "progress") {
      standing = (message.case > 0 ? `Case ${message.case}: ` : "") + message.text;
      say(standing);
    } else if (message.kind === "remark") {
      isOpen ||= message.level === "unknown";
      isRefused ||= message.level === "error";
    } else if (message.kind === "spec") {
      showGenerated(message.text);
    } else if (message.kind === "done") {
      setRunning(undefined);
      if (!isRefused) attachments.settle();
      const seconds = ((performance.now() - began) / 1000).toFixed(2);
      const ending = isStopping ? "Stopped" : "A limit was reached";
      say(notice ?? (isOpen ? `${ending} after ${seconds} s. ${standing}` : `Done in ${seconds} s.`));
    }
  };
  setRunning(start(task(requestOf(action)), hear));
  byId("status").scrollIntoView({ block: "nearest" });
}

function showGenerated(text: string): void {
  generated = { before: editor.text, after: text, cases: attachments.playing("data") };
  editor.replace(text);
  byId<HTMLInputElement>("case").value = "";
  const aside = generated.cases.map((file) => ` ${file} no longer gives the cases.`);
  run("draw", `A puzzle with one solution is in the editor. Undo brings back the old text.${aside.join("")}`);
}

/** Learns the open spec's tables. Gives the problem that one of these files is for, if that is another than the spec's. */
function survey(files: Omit<Attachment, "role">[]): Promise<string | undefined> {
  const unnamed = files.filter((file) => !names(editor.text, file.name)).map((file) => ({ name: file.name, role: "named", content: new Uint8Array() }));
  let foreign: string | undefined;
  return new Promise((resolve) =>
    start({ request: { action: "survey", name: name(), text: editor.text }, files: unnamed }, (message) => {
      if (message.kind === "tables") attachments.knowTables(message.names);
      else if (message.kind === "foreign") foreign = message.problem;
      else if (message.kind === "done") resolve(foreign);
    }),
  );
}

function decoded(file: Omit<Attachment, "role">): Promise<string> {
  return new Promise((resolve, reject) =>
    start({ decode: { ...file, role: "named" } }, (message) => {
      if (message.kind === "spec") resolve(message.text);
      else if (message.kind === "remark") reject(new Error(message.message));
    }),
  );
}

/**
 * Each spec joins the menu. The other files go to the spec that is then open, and get their roles from its text. One that
 * is for another problem opens that problem's example.
 */
async function take(list: File[]): Promise<void> {
  const files = await Promise.all(list.map(async (it) => ({ name: it.name, content: new Uint8Array(await it.arrayBuffer()) })));
  const specs = files.filter((file) => /\.ron$/i.test(file.name));
  const texts = await Promise.all(specs.map(decoded));
  const others = [...(specs.length ? attachments.takeUnused() : []), ...files.filter((file) => !specs.includes(file))];
  for (const [at, text] of texts.entries()) {
    leaveLink();
    await open(documents.addOwn(specs[at].name, text));
    if (editor.text !== text) editor.replace(text);
  }
  if (others.length === 0) return;
  const foreign = await survey(others);
  if (foreign && specs.length === 0) {
    leaveLink();
    await open(documents.byKey(`${foreign}.ron`));
  }
  attachments.add(others, editor.text);
  if (specs.length) attachments.settle();
}

function receive(files: FileList | null): void {
  take([...(files ?? [])]).catch((cause) => say(String(cause)));
}

function leaveLink(): void {
  if (location.hash) history.pushState(null, "", location.href.split("#")[0]);
}

async function share(): Promise<void> {
  const link = documents.link(source, editor.text);
  const field = make("input", { value: link, readOnly: true, ariaLabel: "The link", id: "link" });
  const isCopied = await navigator.clipboard?.writeText(link).then(() => true, () => false);
  const reach = location.protocol === "file:" ? "This page is a file, so the link works only on this computer. " : "";
  const lacking = attachments.files.map((file) => file.name).join(", ");
  const warning = lacking && `It holds only the spec, so send these files with it: ${lacking}. `;
  say(`${isCopied ? "The link is copied." : "Copy this link."} ${warning}${reach}`);
  byId("status").append(field);
  field.select();
}

for (const [label, paths] of documents.examplesByKind()) {
  const options = paths.map((value) => make("option", { value }, value.replace(/^(puzzles|jobs)\/|\.ron$/g, "")));
  menu.append(make("optgroup", { label }, ...options));
}
menu.onchange = (): void => {
  leaveLink();
  void open(documents.byKey(menu.value));
};
for (const button of document.querySelectorAll<HTMLElement>("[data-action]")) {
  button.onclick = (): void => run(button.dataset.action as Action);
}
byId("stop").onclick = (): void => {
  isStopping = true;
  running?.stop();
  say("Stopping…");
};
byId("reset").onclick = (): void => editor.replace(source.original);
byId("share").onclick = share;
byId("save").onclick = (): void => save(name(), "text/plain", [editor.text]);
byId("add").onclick = (): void => byId("chooser").click();
byId("chooser").onchange = (): void => {
  const chooser = byId<HTMLInputElement>("chooser");
  receive(chooser.files);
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
    receive(event.dataTransfer.files);
  },
  { capture: true },
);
addEventListener("hashchange", openCurrent);
openCurrent();
