// Talking to the server, which knows the rules and keeps nothing.

import { find } from "./dom.js";

const RETRY_MS = 1000;

export async function wait(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal?.throwIfAborted();
}

/** Keeps trying while the server is away. Never returns once `signal` is aborted, so no reply is ever stale. */
export async function ask(route, body, signal) {
  const request = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  for (;;) {
    let response, text;
    try {
      response = await fetch(`api/${route}`, { ...request, signal });
      text = await response.text();
    } catch {
      signal?.throwIfAborted();
      find("#offline").hidden = false;
      await wait(RETRY_MS, signal);
      continue;
    }
    find("#offline").hidden = true;
    signal?.throwIfAborted();
    if (response.ok) return JSON.parse(text);
    const cause = response.status < 500 ? JSON.parse(text).error : `the server failed (error ${response.status})`;
    throw new Error(`Sorry: ${cause}.`);
  }
}
