// Starts jobs in workers, and stops them.

import type { Job, Message, Plan, Task } from "./protocol.js";

/** The worker's script, and the engine as gzip in base 64. Both are in the bundle, so the page also runs from a file. */
declare const WORKER: string;
declare const ENGINE: string;

/** After Stop, the engine has so many milliseconds to finish by itself. */
const GRACE = 2000;

const script = URL.createObjectURL(new Blob([WORKER], { type: "text/javascript" }));
const compiled = fetch(`data:;base64,${ENGINE}`).then((packed) => {
  const bytes = packed.body?.pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compileStreaming(new Response(bytes, { headers: { "Content-Type": "application/wasm" } }));
});

export interface Running {
  /** Has the engine finish with what it has. */
  stop(): void;
  /** Ends the job, and nothing more is heard of it. */
  abandon(): void;
}

export function start(task: Task, hear: (message: Message) => void): Running {
  const worker = new Worker(script);
  const lifeline = URL.createObjectURL(new Blob());
  let [isOver, isDeaf] = [false, false];
  /** The best so far, of a case that has no answer yet. */
  let plan: Plan | undefined;
  let csvHeader = "";
  let successor: Running | undefined;
  const abandon = (): void => {
    isOver = true;
    worker.terminate();
    URL.revokeObjectURL(lifeline);
    successor?.abandon();
  };
  const pass = (message: Message): void => {
    if (isOver) return;
    if (message.kind === "done") abandon();
    else if (message.kind === "deaf") isDeaf = true;
    else if (message.kind === "plan") plan = message;
    else if (message.kind === "bound" && plan?.case === message.case) plan.bound = message.bound;
    else if (message.kind === "answers") [plan, csvHeader] = [undefined, message.csvHeader];
    hear(message);
  };
  const fail = (message: string): void => {
    pass({ kind: "remark", level: "unknown", message });
    pass({ kind: "done" });
  };
  worker.onmessage = ({ data }: MessageEvent<Message>): void => pass(data);
  worker.onerror = (event): void => fail(`the engine has ended: ${event.message}`);
  compiled.then(
    (engine) => worker.postMessage({ engine, task, lifeline } satisfies Job),
    (cause) => fail(`this browser cannot run the engine: ${String(cause)}`),
  );
  /** Ends a worker that does not stop. Another makes an answer of its best plan. */
  const end = (): void => {
    if (isOver || !plan || !("request" in task) || task.request.action !== "solve") return fail("interrupted");
    abandon();
    successor = start({ ...task, request: { ...task.request, plan, csvHeader } }, hear);
  };
  const stop = (): void => {
    URL.revokeObjectURL(lifeline);
    if (successor) successor.stop();
    else setTimeout(end, isDeaf ? 0 : GRACE);
  };
  return { stop, abandon };
}
