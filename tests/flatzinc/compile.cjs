// node compile.cjs PACKAGE FOLDER: compiles each FOLDER/*.mzn for the solver in FOLDER/solver, to a .fzn and an .ozn.
// PACKAGE is the folder of npm's `minizinc`. Its compiler is built as a web worker, for whose page this stands in.
const fs = require("node:fs");
const path = require("node:path");

const [dist, folder] = [path.join(process.argv[2], "dist"), process.argv[3]];
const text = (name) => fs.readFileSync(path.join(folder, name), "utf8");
let receive, last;
Object.assign(globalThis, {
  require,
  __dirname: dist,
  addEventListener: (_, listener) => (receive = listener),
  postMessage: (message) => (last = message.type === "exit" ? message : last),
});
const send = (data) => receive({ data }).then(() => last);

async function main() {
  require(path.resolve(dist, "minizinc-worker.js"));
  await send({ wasmURL: path.join(dist, "minizinc.wasm"), dataURL: path.join(dist, "minizinc.data") });
  const names = fs.readdirSync(path.join(folder, "solver"), { recursive: true });
  const solver = names.filter((name) => name.includes(".")).map((name) => [`solver/${name}`, text(`solver/${name}`)]);
  for (const model of fs.readdirSync(folder).filter((name) => name.endsWith(".mzn"))) {
    const outputFiles = [".fzn", ".ozn"].map((ending) => model.replace(/\.mzn$/, ending));
    const files = { ...Object.fromEntries(solver), [model]: text(model) };
    const done = await send({ files, outputFiles, args: ["-c", "--solver", "solver/engine.msc", model] });
    if (done.code !== 0) throw new Error(`${model}: ${done.stderr ?? done.message}`);
    for (const name of outputFiles) fs.writeFileSync(path.join(folder, name), done.outputFiles[name]);
  }
}

main();
