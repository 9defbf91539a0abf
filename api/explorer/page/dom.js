// Building blocks of the page. Strings only ever become text nodes.

export const $ = (id) => document.getElementById(id);

/** Makes an element from "tag.class.class", properties and children, of which falsy ones are left out. */
export function el(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  return show(element, children);
}

export function show(parent, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child) fragment.append(child);
  }
  parent.replaceChildren(fragment);
  return parent;
}

/** Sets an element's CSS variables. */
export function styled(element, variables) {
  for (const [name, value] of Object.entries(variables)) element.style.setProperty(`--${name}`, value);
  return element;
}

export const percent = (share) => share.toLocaleString("en", { style: "percent", maximumSignificantDigits: 3 });
export const number = (n) => n.toLocaleString("en");
export const count = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;
export const shape = (sizes) => `[${sizes.join(", ")}]`;

export function size(bytes) {
  const power = Math.min(Math.floor(Math.log10(bytes || 1) / 3), 4);
  const value = bytes / 1000 ** power;
  return `${value.toFixed(power && value < 10 ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

/** A table that scrolls sideways, also by keyboard. */
export function table(label, headings, rows) {
  return el("div.table", { tabIndex: 0, role: "region", ariaLabel: label },
    el("table", {}, el("thead", {}, el("tr", {}, headings)), el("tbody", {}, rows.map((cells) => el("tr", {}, cells)))));
}

export function problemCard(problem) {
  const place = ["file", "record", "line", "column", "offset", "feature"].filter((key) => problem[key] !== undefined);
  return el("div.problem", {},
    el("p.detail", {}, problem.detail ?? String(problem)),
    problem.hint && el("p.hint", {}, el("strong", {}, "Hint "), problem.hint),
    el("p.place", {}, [...place, ...(problem.code ? ["code"] : [])].map((key) =>
      el("span", {}, `${key} `, el("code", {}, String(problem[key]))))));
}

export const warnings = (texts) => [...new Set(texts)].map((text) => el("p.warning", {}, text));

export function progressBar(label, progress) {
  const { done = 0, total, unit } = progress ?? {};
  const amount = total && (unit === "bytes" ? `${size(done)} of ${size(total)}` : `${number(done)} of ${number(total)} ${unit}`);
  return el("div.progress", {},
    el("div.heading", {}, el("strong", {}, label), el("span.faint", {}, amount)),
    el("progress", { ariaLabel: label, ...(total && { max: total, value: done }) }));
}

/** Makes a group of items one stop of the Tab key, within which these two keys, Home and End move. */
export function rove(group, back, forward) {
  const controls = (item) => (item.matches("button") ? [item] : [...item.querySelectorAll("button, input")]);
  const itemOf = (target) => [...group.children].find((item) => item.contains(target));
  const enter = (current) => {
    for (const item of group.children) {
      for (const control of controls(item)) control.tabIndex = item === current ? 0 : -1;
    }
  };
  group.onkeydown = (event) => {
    const item = itemOf(event.target);
    const targets = { [back]: item.previousElementSibling, [forward]: item.nextElementSibling, Home: group.firstElementChild, End: group.lastElementChild };
    if (!(event.key in targets)) return;
    event.preventDefault();
    const next = targets[event.key] ?? item;
    enter(next);
    controls(next).at(-1).focus();
  };
  enter(itemOf(document.activeElement) ?? group.firstElementChild);
}

/** Gives a function that returns a new signal, and aborts the one that it returned before. */
export function latest() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}
