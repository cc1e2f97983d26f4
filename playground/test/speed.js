// The site's size, and its time over the command's on one thread: `ENGINE=… node test/speed.js SPEC…`.

import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";

import { browser, open, root, server } from "./browser.js";

const dist = `${root}/playground/dist`;
console.log(`The site has ${(readdirSync(dist).reduce((sum, it) => sum + statSync(`${dist}/${it}`).size, 0) / 1e6).toFixed(1)} MB.\n`);
console.log("| spec | page | command | ratio |\n|---|--:|--:|--:|");
const page = await open();
for (const spec of process.argv.slice(2)) {
  let [inPage, inCommand] = [Infinity, Infinity];
  await page.write(readFileSync(spec, "utf8"));
  for (let round = 0; round < 3; round++) {
    await page.press("Solve");
    inPage = Math.min(inPage, Number(/^Done in (.*) s/.exec(await page.text("#status"))[1]));
    const began = performance.now();
    spawnSync(process.env.ENGINE, ["solve", spec, "--format=pretty", "--threads=1"]);
    inCommand = Math.min(inCommand, (performance.now() - began) / 1000);
  }
  console.log(`| ${spec} | ${inPage.toFixed(2)} s | ${inCommand.toFixed(2)} s | ${(inPage / inCommand).toFixed(1)} |`);
}
server.close();
await browser.close();
