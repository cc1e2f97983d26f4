// Chromium, and a server on this machine for the built site.

import { execSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, extname } from "node:path";
import { fileURLToPath } from "node:url";

import puppeteer from "puppeteer-core";

const dist = new URL("../dist/", import.meta.url);
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };

// Chromium has no sandbox for root.
const args = process.getuid?.() === 0 ? ["--no-sandbox"] : [];

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const browser = await puppeteer.launch({ executablePath: process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim(), args });
export const server = createServer(({ url }, response) => {
  response.setHeader("Content-Type", TYPES[extname(url)]).end(readFileSync(new URL(`.${url}`, dist)));
}).listen(0, "127.0.0.1");
await once(server, "listening");
const origin = `http://127.0.0.1:${server.address().port}/`;

/** A page with storage of its own. Its `faults` are its errors, its dialogs and its requests to other hosts. */
export async function open({ isFile = false, address = `${isFile ? dist : origin}index.html` } = {}) {
  const page = await (await browser.createBrowserContext()).newPage();
  Object.assign(page, {
    faults: [],
    workersMade: 0,
    text: (selector) => page.$eval(selector, (it) => it.textContent),
    spec: () => saved(page, "Save spec"),
    async write(text) {
      await page.focus(".cm-content");
      await page.keyboard.down("Control");
      await page.keyboard.press("a");
      await page.keyboard.up("Control");
      await page.keyboard.sendCharacter(text);
    },
    async add(...paths) {
      await (await page.$("#chooser")).uploadFile(...paths);
      await page.waitForSelector(`::-p-text(${basename(paths.at(-1))})`);
    },
    async press(name) {
      await page.click(`button::-p-text(${name})`);
      await page.waitForSelector("#answer[aria-busy=false]", { timeout: 300_000 });
    },
  });
  page.on("pageerror", (error) => page.faults.push(error.message));
  page.on("dialog", (dialog) => (page.faults.push(dialog.message()), dialog.dismiss()));
  page.on("request", (it) => /^(data|blob|file):/.test(it.url()) || it.url().startsWith(origin) || page.faults.push(it.url()));
  page.on("workercreated", () => page.workersMade++);
  await page.goto(address);
  return page;
}

/** The content of the file that a button saves. */
export async function saved(page, name) {
  await page.evaluate(() => {
    const make = (globalThis.makeAddress ??= URL.createObjectURL);
    URL.createObjectURL = (blob) => (blob.size && (globalThis.lastSaved = blob), make(blob));
    HTMLAnchorElement.prototype.click = () => {};
  });
  await page.click(`button::-p-text(${name})`);
  return page.evaluate(() => globalThis.lastSaved.text());
}
