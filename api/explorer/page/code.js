// The lines that fetch the batch on screen. They name the token's variable, never the token.

import { $, el, show } from "./dom.js";
import { parseExact, toJSON, toPython } from "./json.js";
import { usesToken } from "./server.js";

const COPIED_MS = 1500;
const SET_TOKEN = "set TOKEN to the token of the server";

const base = new URL(".", location.href).href;
const shellQuoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** Takes the spec and query of a batch, and the answer of /v1/preview for them. */
export function showCode({ body, query }, { batch, cursor }) {
  const spec = parseExact(body.trim());
  show($("code"),
    usesToken() && el("p.warning", {}, `Before you run these, ${SET_TOKEN}: `, el("code", {}, "export TOKEN=$(cat token.txt)")),
    snippet("Python", python(spec, query, cursor)),
    snippet("curl", curl("v1/batches", { ...query, limit: 1 }, spec, "")),
    batch?.images > 0 && snippet("Contact sheet", curl("v1/preview.png", query, spec, " -o preview.png")));
}

/** The spec goes on standard input, since one argument holds at most 128 kB. */
function curl(path, query, spec, options) {
  const url = `${base}${path}?${new URLSearchParams(query)}`.replace(/\?$/, "");
  const header = usesToken() ? ` \\\n  -H "Authorization: Bearer \${TOKEN:?${SET_TOKEN}}"` : "";
  return `curl -gsS --fail-with-body${options} ${shellQuoted(url)}${header} \\\n  --data-binary @- <<'SPEC'\n${toJSON(spec, 96)}\nSPEC\n`;
}

/** The cursor leads straight to the batch, past any before it. */
function python(spec, { shuffle, seed = "0", epoch = "0" }, cursor) {
  const options = [
    JSON.stringify(base.slice(0, -1)), "spec", shuffle && "shuffle=True", seed !== "0" && `seed=${seed}`, epoch !== "0" && `epoch=${epoch}`,
    usesToken() && "token=token",
  ];
  return [
    usesToken() && "import os\n",
    "import batchwell\n",
    usesToken() && `token = os.environ["TOKEN"]  # ${SET_TOKEN}`,
    `spec = ${toPython(spec)}`,
    `loader = batchwell.Loader(${options.filter(Boolean).join(", ")})`,
    cursor && `loader.load_state_dict({**loader.state_dict(), "cursor": "${cursor}"})`,
    "batch = next(iter(loader))",
  ].filter(Boolean).join("\n");
}

function snippet(title, text) {
  const code = el("pre", { tabIndex: 0, role: "region", ariaLabel: title }, text);
  const button = el("button", { ariaLabel: `Copy ${title}`, ariaLive: "polite" }, "Copy");
  button.onclick = async () => {
    // A page that came over plain HTTP from another machine has no navigator.clipboard.
    const copied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
    if (!copied) getSelection().selectAllChildren(code);
    button.textContent = copied || document.execCommand("copy") ? "Copied" : "Selected";
    setTimeout(() => (button.textContent = "Copy"), COPIED_MS);
  };
  return el("div.card", {}, el("div.heading", {}, el("h3", {}, title), button), code);
}
