// The examples, specs from links or from files, and the user's edits to them, which outlast a reload.

import { get, set } from "idb-keyval";
import { compressToEncodedURIComponent as pack, decompressFromEncodedURIComponent as unpack } from "lz-string";

import type { Attachment } from "./protocol.js";

/** Every file of `specs/`, by its path there. */
declare const SPECS: Record<string, string>;

const FIRST = "puzzles/sudoku.ron";
const LINK = "#spec=";
/** The key of a spec that the user has added begins with this. */
const OWN = "own/";
const KINDS: [string, RegExp][] = [
  ["Puzzles", /^(puzzles\/|nonogram|money|talks|model-(fifteen|jugs|river|keypad))/],
  ["Plans", /^(jobs\/|job-shop|nurses|roster|flatzinc|model-(assembly|tardiness|tour|windows))/],
  ["Logs", /^(pump|clock-noisy|model-log)/],
  ["Contest problems", /^(calendar|clock|polylines)/],
  ["States and moves", /./],
];

export interface Source {
  /** What its edits are kept under. */
  key: string;
  /** The example that it is or comes from, whose files it may name. It is empty if there is none. */
  example: string;
  original: string;
  isLink: boolean;
}

export function examplesByKind(): [string, string[]][] {
  const paths = Object.keys(SPECS).filter((path) => path.endsWith(".ron"));
  const kindOf = (path: string): string | undefined => KINDS.find(([, pattern]) => pattern.test(path))?.[0];
  return KINDS.map(([kind]) => [kind, paths.filter((path) => kindOf(path) === kind).sort()]);
}

function own(key: string, original: string): Source {
  return { key, example: "", original, isLink: false };
}

/** An example or an added spec. */
export function byKey(key: string): Source {
  const original = key.startsWith(OWN) ? recall(`original ${key}`) : undefined;
  if (original !== undefined) return own(key, original);
  const known = Object.hasOwn(SPECS, key) ? key : FIRST;
  return { key: known, example: known, original: SPECS[known], isLink: false };
}

export function ownKeys(): string[] {
  return recall("own specs")?.split("\n") ?? [];
}

export function addOwn(name: string, original: string): Source {
  const key = OWN + name;
  if (remember(`original ${key}`, original)) remember("own specs", [...new Set([...ownKeys(), key])].join("\n"));
  return own(key, original);
}

/** That of the address, or else the one that was open last. It is undefined for a link that has been cut. */
export function current(): Source | undefined {
  if (!location.hash.startsWith(LINK)) return byKey(recall("open") ?? FIRST);
  const [, path, original] = /^(.*)\n([^]*)\n$/.exec(unpack(location.hash.slice(LINK.length)) ?? "") ?? [];
  return original === undefined ? undefined : { key: location.hash, example: Object.hasOwn(SPECS, path) ? path : "", original, isLink: true };
}

export function link(source: Source, text: string): string {
  return location.href.split("#")[0] + LINK + pack(`${source.example}\n${text}\n`);
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The files in the example's folder that are no specs. */
export function filesBeside({ example }: Source): Attachment[] {
  if (example === "") return [];
  const folder = example.slice(0, -nameOf(example).length);
  return Object.entries(SPECS)
    .filter(([path]) => path === folder + nameOf(path) && !path.endsWith(".ron"))
    .map(([path, text]) => ({ name: nameOf(path), role: "named", content: new TextEncoder().encode(text) }));
}

export function recall(key: string): string | undefined {
  try {
    return localStorage.getItem(`engine ${key}`) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Whether the browser has kept it. */
export function remember(key: string, text: string): boolean {
  try {
    localStorage.setItem(`engine ${key}`, text);
    return true;
  } catch {
    return false;
  }
}

export async function recallFiles({ key }: Source): Promise<Attachment[]> {
  return (await get<Attachment[]>(`engine ${key}`).catch(() => undefined)) ?? [];
}

export function rememberFiles({ key }: Source, files: Attachment[]): Promise<void> {
  return set(`engine ${key}`, files);
}
