// The page's address holds the spec and the position, in its fragment, which browsers send to no server.

import { latest } from "./dom.js";

// Firefox refuses an address of over 1 MiB. A longer spec comes back from its draft or its files.
const MAX_PACKED = 500_000;
const LAST_VIEW = `last view ${location.pathname}`;

const writing = latest();
let packed = { text: "", code: "" };

/** Starts an entry of the history, so that Back returns to what is on screen. */
export function newAddress(choice) {
  writing();
  history.pushState({ choice }, "", location.pathname);
}

/** Takes the spec out of the address, so that a reload finds the newer draft. */
export function outdateAddress(choice, position) {
  writing();
  if (fragment().has("spec") || !history.state) write(choice, position, "");
}

/** Resolves to whether the spec has room in the address. */
export async function setAddress(choice, position, text) {
  const signal = writing();
  if (packed.text !== text) packed = { text, code: await pack(text) };
  const fits = packed.code.length <= MAX_PACKED;
  if (!signal.aborted) write(choice, position, fits ? packed.code : "");
  return fits;
}

/** The view in the address, or else the last one in this browser. One from a link has no choice. */
export async function readAddress() {
  const own = { choice: history.state?.choice, hash: location.hash };
  const { choice, hash } = own.choice || own.hash ? own : (JSON.parse(localStorage.getItem(LAST_VIEW)) ?? own);
  const { spec, ...position } = Object.fromEntries(fragment(hash));
  return { choice, position, text: spec && (await unpack(spec)) };
}

const fragment = (hash = location.hash) => new URLSearchParams(hash.slice(1));

function write(choice, position, spec) {
  const hash = `#${new URLSearchParams({ ...position, ...(spec && { spec }) })}`;
  history.replaceState({ choice }, "", hash);
  localStorage.setItem(LAST_VIEW, JSON.stringify({ choice, hash }));
}

const through = (content, coder) => new Response(new Blob([content]).stream().pipeThrough(coder));

async function pack(text) {
  const bytes = await through(text, new CompressionStream("deflate")).bytes();
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

async function unpack(code) {
  try {
    const bytes = Uint8Array.from(atob(code.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));
    return await through(bytes, new DecompressionStream("deflate")).text();
  } catch {
    throw { detail: "the spec in this address is cut short or damaged", hint: "copy the whole address again" };
  }
}
