// The built site in Chromium. `ENGINE` names the command, whose answers it must give.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import { browser, open, root, saved, server } from "./browser.js";

const scratch = mkdtempSync(join(tmpdir(), "playground-"));
const written = (name, text) => (writeFileSync(join(scratch, name), text), join(scratch, name));
const command = (...words) => execFileSync(process.env.ENGINE, words, { cwd: root, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 26 });
const GOLOMB = `(problem: "constraints", ask: Minimize, cases: [()], rules: (
    vars: { "at": "[0..300; 15]" },
    constraints: [
        (name: "rising", each: { "i": "1..15" }, holds: "at[i - 1] < at[i]"),
        (name: "gaps", holds: "distinct([at[j] - at[i] for j in 1..15 for i in 0..j])"),
    ],
    cost: "at[14]",
))`;

// Too many jobs to prove the best order, where a first order and a bound above 0 are quickly found.
const JOBS = readFileSync(join(root, "specs/model-tardiness.ron"), "utf8").replace(
  /consts: .*/,
  `consts: { "n": "40", "length": "[1 + j * 7 % 11 for j in 0..n]", "weight": "[1 + j * 3 % 5 for j in 0..n]",
    "due": "[j * 37 % 90 for j in 0..n]", "after": "[[0; 0]; n]" },
    bounds: ["sum(j in set(0..n) - done, weight[j] * max(0, now + length[j] - due[j]))"],`,
);

after(() => (server.close(), browser.close()));

test("each example has the command's answer", async () => {
  const page = await open();
  const examples = await page.$$eval("optgroup option", (all) => all.map((it) => it.value));
  assert.ok(examples.length > 55);
  for (const example of examples) {
    await page.select("#example", example);
    const wanted = command("solve", `specs/${example}`, "--format=pretty", "--threads=1");
    await page.press("Solve");
    assert.equal(await page.text("#answer pre"), wanted, example);
  }
  assert.deepEqual(page.faults, []);
});

test("it opens on a puzzle, which it solves, explains, traces and makes anew, also from a file", async () => {
  const page = await open({ isFile: true });
  await page.press("Solve");
  assert.match(await page.text("#answer"), /one solution/);
  assert.ok(await page.$eval("#answer img", (it) => it.decode().then(() => it.naturalWidth > 100)));
  await page.press("Explain");
  assert.equal(await page.text("#answer pre"), command("explain", "specs/puzzles/sudoku.ron"));
  const report = await (await page.$("#answer iframe")).contentFrame();
  await report.waitForSelector("svg");
  const before = await page.spec();
  await page.press("Generate");
  assert.notEqual(await page.spec(), before);
  await page.press("Solve");
  assert.match(await page.text("#answer"), /one solution/);
  await page.select("#example", "clock.ron");
  await page.press("Trace");
  assert.match(await page.text("#answer pre"), /look 2/);
  await page.select("#example", "roster-conflict.ron");
  await page.press("Why");
  assert.equal(await page.text("#answer pre"), command("why", "specs/roster-conflict.ron"));
  assert.deepEqual(page.faults, []);
});

test("a model that runs long enough to be compiled has the command's answer", async () => {
  const page = await open();
  const mixing = (last) => `(problem: "model", ask: Minimize, cases: [()], rules: (
    state: { "n": "0..=3000", "x": "-99991..99991", "ring": "[0..1000; 120]", "seen": "set(0..100)" },
    start: { "n": "0", "x": "1", "ring": "[7; 120]", "seen": "set([])" },
    moves: [(name: "on", when: "n < 3000", cost: "abs(x) / 7 + len(seen) + count(v in ring, v > x % 1000) + ${last}", set: {
        "n": "n + 1",
        "x": "((x * 48271 - n * n) ^ (x >> 3) | (n & 5) << 2) % 199981 - 99990",
        "ring[n % 120]": "max(min(x / -13, 999), sum(s in seen, s) % 1000)",
        "seen": "if x % 100 in seen { remove(seen, x % 100) } else { insert(seen, x % 100) }",
    })],
    goal: "n == 3000",
  ))`;
  const path = written("long.ron", mixing("0"));
  await page.write(mixing("0"));
  await page.press("Solve");
  const cost = (text) => /least cost \d+, proved/.exec(text)[0];
  assert.equal(cost(await page.text("#answer pre")), cost(command("solve", path, "--format=pretty", "--threads=1")));
  await page.write(mixing("n * n * n * n * 130000 % 2"));
  await page.press("Solve");
  assert.match(await page.text("#answer"), /overflow/);
  assert.deepEqual(page.faults, []);
});

test("an error is marked where it is", async () => {
  const page = await open();
  await page.write('// 🙂\n(/* 🙂 */ problem: "constraints", cases: [()], rules: (vars: { "x": "0..nine" }))');
  await page.waitForSelector(".cm-lintRange-error");
  assert.equal(await page.text(".cm-lintRange-error"), "nine");
  await page.press("Solve");
  assert.match(await page.text("#answer"), /error: line 2 .*nine/);
});

test("help leaves out the command's options", async () => {
  const page = await open();
  await page.select("#example", "puzzles/sudoku.ron");
  await page.add(written("small.txt", "1...\n..2.\n.3..\n...4\n"));
  await page.press("Solve");
  assert.match(await page.text("#answer"), /change the rules' constants$/);
  await page.click("button::-p-text(Remove)");
  await page.write('(problem: "nonogram")');
  await page.press("Solve");
  assert.match(await page.text("#answer"), /add `cases` or `input`, or add a file to the page as the cases$/);
});

test("a file finds its spec, whichever comes first", async () => {
  const page = await open();
  const roles = () => page.$$eval("#files select", (all) => all.map((it) => it.value));
  await page.add(written("dot.non", "width 1\nheight 1\nrows\n1\ncolumns\n1\n"));
  assert.equal(await page.$eval("#example", (it) => it.value), "nonogram.ron");
  await page.press("Solve");
  assert.match(await page.text("#answer pre"), /one solution/);
  await page.click("button::-p-text(Share)");
  await page.waitForSelector("::-p-text(send these files with it: dot.non)");

  const ward = (name) => join(root, "specs/jobs/ward", name);
  await page.add(ward("staff.csv"), written("Absences in May.csv", readFileSync(ward("ill.csv"))));
  await page.add(ward("roster.ron"));
  await page.waitForFunction(() => document.querySelector("#files select")?.value === "named");
  assert.deepEqual(await roles(), ["named", "table absences"]);
  await page.select("#example", "nonogram.ron");
  await page.waitForSelector("#files select");
  assert.deepEqual(await roles(), ["data"]);
  assert.deepEqual(page.faults, []);
});

test("dropped tables and logs are used, and answers are saved as the command writes them", async () => {
  const page = await open();
  await page.select("#example", "jobs/ward/roster.ron");
  await page.press("Solve");
  await page.add(join(root, "specs/jobs/ward/ill.csv"));
  await page.press("Solve");
  assert.deepEqual([await page.text("#status"), await page.text("#answer")], ["Choose what ill.csv is for, in the menu beside it.", ""]);
  await page.select("#files select", "table absences");
  await page.press("Solve");
  const table = "--table=absences=specs/jobs/ward/ill.csv";
  assert.equal(await saved(page, "Save CSV"), command("solve", "specs/jobs/ward/roster.ron", table, "--format=csv", "--threads=1"));
  assert.match(await saved(page, "Save SVG"), /<svg[^]*Carmen/);

  const log = written("night.csv", readFileSync(join(root, "specs/pump.csv"), "utf8").split("\n").slice(0, 40).join("\r\n"));
  await page.select("#example", "pump.ron");
  await page.add(log);
  await page.reload();
  await page.waitForSelector("#files select");
  await page.press("Solve");
  assert.equal(await page.text("#answer pre"), command("solve", "specs/pump.ron", `--log=${log}`, "--format=pretty"));
});

test("dropped puzzles are all solved, a new one replaces them, and a dropped spec leaves the example alone", async () => {
  const page = await open();
  await page.select("#example", "puzzles/sudoku.ron");
  await page.add(written("a.txt", `11${".".repeat(79)}`), written("b.txt", `22${".".repeat(79)}`));
  await page.press("Solve");
  assert.equal((await saved(page, "Save JSON")).match(/"impossible"/g).length, 2);
  await page.press("Generate");
  assert.match(await page.text("#status"), /a\.txt no longer gives the cases/);
  const [blank, made] = [await saved(page, "Save SVG"), await page.spec()];
  await page.press("Solve");
  assert.match(await page.text("#answer pre"), /one solution/);
  assert.ok(blank.split("<text").length < (await saved(page, "Save SVG")).split("<text").length - 40);
  await page.focus(".cm-content");
  await page.keyboard.down("Control");
  await page.keyboard.press("z");
  assert.equal(await page.$eval("#files select", (it) => it.value), "data");
  await page.keyboard.press("y");
  await page.keyboard.up("Control");
  assert.equal(await page.$eval("#files select", (it) => it.value), "named");

  await page.select("#question", "Likeliest");
  await page.add(written("mine.ron", readFileSync(join(root, "specs/money.ron"))));
  await page.press("Solve");
  assert.match(await page.text("#answer pre"), /one solution/);
  await page.reload();
  assert.equal(await page.$eval("#example", (it) => it.value), "own/mine.ron");
  await page.select("#example", "puzzles/sudoku.ron");
  assert.equal(await page.spec(), made);
  await page.select("#example", "pump.ron");
  assert.equal(await saved(page, "pump.csv"), readFileSync(join(root, "specs/pump.csv"), "utf8"));
  assert.deepEqual(page.faults, []);
});

test("an optimisation shows its plan as it goes, and Stop keeps it", async () => {
  const searches = [
    { spec: GOLOMB, draft: "#answer img", plan: /not proved[^]*at/ },
    { spec: JOBS, draft: "#answer img, #answer .draft:not([hidden])", plan: /not proved[^]*run/ },
  ];
  for (const { isFile, spec, draft, plan } of [false, true].flatMap((isFile) => searches.map((it) => ({ isFile, ...it })))) {
    const page = await open({ isFile });
    await page.write(spec);
    await page.click("button::-p-text(Solve)");
    await page.waitForSelector(draft, { timeout: 120_000 });
    const standing = await page.waitForFunction(() => /best \d+, bound ([1-9]\d*)/.exec(document.querySelector("#status").textContent)?.[1]);
    const bound = Number(await standing.jsonValue());
    await page.press("Stop");
    assert.ok(JSON.parse(await saved(page, "Save JSON")).bound >= bound);
    assert.match(await page.text("#status"), /^Stopped/);
    assert.match(await page.text("#answer pre"), plan);
  }
});

test("Stop in a later case keeps the earlier answers and their pictures", async () => {
  const page = await open({ isFile: true });
  const sized = GOLOMB.replaceAll("15", "n").replace("at[14]", "at[n - 1]").replace("vars:", 'consts: { "n": "4" }, vars:');
  await page.write(sized.replace("[()]", '[(), (consts: { "n": "15" })]'));
  await page.click("button::-p-text(Solve)");
  await page.waitForSelector('#answer img[alt="Case 2"]', { timeout: 120_000 });
  await page.press("Stop");
  assert.deepEqual(await page.$$eval("#answer figcaption", (all) => all.map((it) => it.textContent)), ["Case 1", "Case 2"]);
  assert.match(await saved(page, "Save CSV"), /^case,.*at\[3\]\n1,1,6,.*\n\ncase,.*at\[14\]\n2,1,.*\n$/);
});

test("running out of stack or memory is unknown, and the page lives on", async () => {
  const page = await open();
  const rules = 'state: { "x": "0..1 << 60", "pad": "[0..1 << 60; 2000]" }, start: { "x": "0", "pad": "[0; 2000]" }, moves: [(name: "on", set: { "x": "x + 1" })]';
  await page.write(`(problem: "model", ask: Candidates, cases: [()], rules: (${rules}))`);
  await page.press("Solve");
  assert.match(await page.text("#answer"), /unknown: .*memory/);
  await page.write(`(problem: "constraints", cases: [()], rules: (vars: { "x": "0..2" }, cost: "${"x + ".repeat(4999)}x"))`);
  await page.press("Solve");
  assert.match(await page.text("#answer"), /unknown: .*stack|solutions/);
  await page.select("#example", "money.ron");
  await page.press("Solve");
  assert.match(await page.text("#answer"), /one solution/);
});

test("a link carries its spec as text and runs only when asked, and a reload loses no edit", async () => {
  const [author, hostile] = [await open(), "</pre><img src=x onerror=alert(1)>"];
  const spec = `(problem: "constraints", cases: [(name: "${hostile}")], rules: (vars: { "é": "1..2" }))`;
  await author.write(spec);
  await author.reload();
  assert.equal(await author.spec(), spec);
  await author.click("button::-p-text(Share)");
  const link = await (await author.waitForSelector("#link")).evaluate((it) => it.value);

  const reader = await open({ address: link });
  await new Promise((resolve) => setTimeout(resolve, 1000));
  assert.deepEqual([await reader.spec(), await reader.text("#answer"), reader.workersMade], [spec, "", 0]);
  await reader.press("Solve");
  assert.ok((await reader.text("#answer")).includes(hostile));
  await reader.write(`${spec} // mine`);
  await reader.reload();
  assert.equal(await reader.spec(), `${spec} // mine`);
  assert.deepEqual(reader.faults, []);
  assert.match(await (await open({ address: link.slice(0, -20) })).text("#status"), /not whole/);
});

test("it works at 390 px, in dark mode and by keyboard", async () => {
  const page = await open();
  await page.setViewport({ width: 390, height: 800 });
  await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
  for (let tabs = 0; (await page.evaluate(() => document.activeElement.textContent)) !== "Solve"; tabs++) {
    assert.ok(tabs < 12);
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
  await page.waitForSelector("#answer img");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  assert.equal(await page.$eval("body", (it) => getComputedStyle(it).backgroundColor), "rgb(20, 24, 31)");
});
