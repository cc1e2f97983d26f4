// Writes `dist` from the page's sources, the examples and the engine's bindings.

import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { gzipSync } from "node:zlib";

import { buildSync } from "esbuild";

const options = { bundle: true, minify: true, format: "iife", target: "es2022" } as const;
const paths = readdirSync("../specs", { recursive: true, encoding: "utf8" }).filter((path) => statSync(`../specs/${path}`).isFile());
const constants = {
  WORKER: buildSync({ ...options, entryPoints: ["web/worker.ts"], write: false }).outputFiles[0].text,
  ENGINE: gzipSync(readFileSync("target/bindings/engine_playground_bg.wasm")).toString("base64"),
  SPECS: Object.fromEntries(paths.map((path) => [path, readFileSync(`../specs/${path}`, "utf8")])),
};
const define = Object.fromEntries(Object.entries(constants).map(([name, value]) => [name, JSON.stringify(value)]));

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");
buildSync({ ...options, entryPoints: ["web/main.ts"], outdir: "dist", define });
for (const file of ["index.html", "style.css"]) cpSync(`web/${file}`, `dist/${file}`);
