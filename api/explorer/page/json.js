// Specs as text. Numbers keep their digits: a pad value or an id may need all 64 bits.

const WIDTH = 48;
const PYTHON = { true: "True", false: "False", null: "None" };

export const parseExact = (text) =>
  JSON.parse(text, (_, value, { source }) => (typeof value === "number" && String(value) !== source ? JSON.rawJSON(source) : value));

/** Writes JSON with what is short on one line. */
export const toJSON = (value, width = WIDTH) => write(value, { width, step: "  ", words: {} }, "", 0);

export const toPython = (value) => write(value, { width: 96, step: "    ", words: PYTHON }, "", 0);

function write(value, style, indent, taken) {
  if (value === null || typeof value !== "object" || JSON.isRawJSON(value)) {
    const text = JSON.stringify(value);
    return style.words[text] ?? text;
  }
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  const inner = indent + style.step;
  const parts = Object.entries(value).map(([key, item]) => {
    const name = Array.isArray(value) ? "" : `${JSON.stringify(key)}: `;
    return name + write(item, style, inner, name.length);
  });
  const line = open + parts.join(", ") + close;
  if (!parts.length || (!line.includes("\n") && indent.length + taken + line.length <= style.width)) return line;
  return `${open}\n${inner}${parts.join(`,\n${inner}`)}\n${indent}${close}`;
}
