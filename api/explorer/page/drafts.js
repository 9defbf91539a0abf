// Edited specs, kept in the browser. Each belongs to a choice: {files, folders}, {dataset}, or {typed} with a time.

const FIRST_PATTERN = /"files"\s*:\s*\[?\s*"([^"]+)"/;

const result = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

// Unlike localStorage, this has room for the largest spec. Servers behind one proxy differ in their path.
const opening = indexedDB.open(`batchwell ${location.pathname}`);
opening.onupgradeneeded = () => opening.result.createObjectStore("drafts");
const database = result(opening);

async function transact(ask) {
  const transaction = (await database).transaction("drafts", "readwrite");
  const request = ask(transaction.objectStore("drafts"));
  transaction.commit(); // At once, as the tab may be closing.
  return result(request);
}

export const keyOf = (choice) => JSON.stringify(choice);

export const readDraft = async (choice) => (await transact((drafts) => drafts.get(keyOf(choice))))?.text;

export const discardDraft = (choice) => transact((drafts) => drafts.delete(keyOf(choice)));

export function saveDraft(choice, text) {
  if (!text.trim()) return discardDraft(choice);
  const name = choice.files?.join(", ") ?? text.match(FIRST_PATTERN)?.[1] ?? "Untitled";
  return transact((drafts) => drafts.put({ choice, text, name, time: Date.now() }, keyOf(choice)));
}

/** The newest comes first. */
export const listDrafts = async () => (await transact((drafts) => drafts.getAll())).sort((a, b) => b.time - a.time);
