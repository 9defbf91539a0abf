// Specs made from other specs.

import { parseExact } from "./json.js";

/** The same for texts that differ only in layout. It is null for text that is not JSON. */
export function meaning(text) {
  try {
    return JSON.stringify(parseExact(text));
  } catch {
    return null;
  }
}

/** One part of a mix as a spec of its own. Any other spec is left with every record in its place. */
export function partOf({ mix, balance, epoch_size, ...spec }, part) {
  const { weight, ...own } = mix?.[part] ?? {};
  return { ...spec, ...own };
}

/** A spec of a record's images as they are stored, or null if no transform changes them. */
export function untransformed({ batch, features = {}, ...spec }) {
  if (!Object.values(features).some((feature) => feature.image?.transforms?.length)) return null;
  const plain = ({ pad_to, truncate, image, ...feature }) => ({ ...feature, image: image && { ...image, transforms: null } });
  return { ...spec, features: Object.fromEntries(Object.entries(features).map(([name, feature]) => [name, plain(feature)])) };
}

/** In the order in which they are written. */
export const featureNames = (text) => Object.keys(partOf(parseExact(text.trim()), 0).features ?? {});

export const withFeaturesIn = (order, spec) =>
  ({ ...spec, features: Object.fromEntries(order.map((name) => [name, spec.features[name]])) });

/** A flat file does not say how wide its ids are, so this is a start to edit. */
export const asTokens = ({ files }) => ({ files, format: "tokens", tokens: { dtype: "uint16", length: 1025 } });
