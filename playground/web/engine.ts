// Starts jobs in workers, and stops them.

import type { Job, Message, Task } from "./protocol.js";

/** The worker's script, and the engine as gzip in base 64. Both are in the bundle, so the page also runs from a file. */
declare const WORKER: string;
declare const ENGINE: string;

/** After Stop, a busy engine has so many milliseconds to hand over its best plan. */
const GRACE = 20_000;

const script = URL.createObjectURL(new Blob([WORKER], { type: "text/javascript" }));
const compiled = fetch(`data:;base64,${ENGINE}`).then((packed) => {
  const bytes = packed.body?.pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compileStreaming(new Response(bytes, { headers: { "Content-Type": "application/wasm" } }));
});

export interface Running {
  /** Asks the engine to finish with what it has. Asked twice, it ends without that. */
  stop(): void;
  /** Ends the job, and nothing more is heard of it. */
  abandon(): void;
}

export function start(task: Task, hear: (message: Message) => void): Running {
  const worker = new Worker(script);
  const lifeline = URL.createObjectURL(new Blob());
  let [isOver, isStopping] = [false, false];
  const abandon = (): void => {
    isOver = true;
    worker.terminate();
    URL.revokeObjectURL(lifeline);
  };
  const pass = (message: Message): void => {
    if (isOver) return;
    if (message.kind === "done") abandon();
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
  const stop = (): void => {
    URL.revokeObjectURL(lifeline);
    setTimeout(() => fail("interrupted"), isStopping ? 0 : GRACE);
    isStopping = true;
  };
  return { stop, abandon };
}
