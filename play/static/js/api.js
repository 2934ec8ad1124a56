// Talking to the server, which knows the rules and keeps nothing.
// play/requests.py says what each route takes, and play/replies.py what it gives.

const QUICK_ROUTES = ["options", "status", "view"]; // the others may think for long
const SILENCE_MS = 3000; // after which a quick route's silence is worth a word
const QUICK_TIMEOUT_MS = 6000;
const THINKING_TIMEOUT_MS = 120_000;
const RETRY_MS = 1000;
const GATEWAY_ERRORS = [502, 503, 504]; // a proxy's way to say that the server is away

// The requests that have failed, or been unanswered for long, and are still being tried.
const stalledRequests = new Set();
let stallListener = () => {};
let isServerPreparing = false;

/** Note whether the server is still compiling, so that even a view may take long. */
export function expectDelays(isPreparing) {
  isServerPreparing = isPreparing;
}

/** Have `listener` told, as a boolean, whether the server is keeping any request waiting. */
export function onStall(listener) {
  stallListener = listener;
}

/** Wait for a while, and then throw an AbortError if `signal` has been aborted. */
export async function wait(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal?.throwIfAborted();
}

/**
 * Get the JSON of one of the server's routes, trying again for as long as the server is away.
 *
 * @param {string} route - The part of the address after "api/".
 * @param {object} [body] - What to post. Without it, the request is a GET.
 * @param {AbortSignal} [signal] - Once it is aborted this throws, so no reply is ever stale.
 * @throws {Error} If the server refuses or fails. The message is fit to show to the player.
 */
export async function ask(route, body, signal) {
  const isQuick = QUICK_ROUTES.includes(route);
  const requestId = Symbol(route);
  const silenceTimer = setInterval(() => {
    const mayBeCompiling = route === "view" && isServerPreparing;
    if (isQuick && !mayBeCompiling) {
      markStalled(requestId);
    } else if (stalledRequests.size === 0) {
      // While the server thinks, a quick question tells whether it is still there.
      ask("options");
    }
  }, SILENCE_MS);

  let timeoutMs = isQuick ? QUICK_TIMEOUT_MS : THINKING_TIMEOUT_MS;
  try {
    while (true) {
      const timeout = AbortSignal.timeout(timeoutMs);
      const timeoutOrAbort = signal ? AbortSignal.any([signal, timeout]) : timeout;
      const reply = await sendOnce(route, body, timeoutOrAbort);
      signal?.throwIfAborted();
      if (reply) {
        return contentOf(reply);
      }

      if (timeout.aborted) {
        timeoutMs *= 2; // the server may be slow, and not hung
      }
      if (!timeout.aborted || !isServerPreparing) {
        markStalled(requestId);
      }
      await wait(RETRY_MS, signal);
    }
  } finally {
    clearInterval(silenceTimer);
    unmarkStalled(requestId);
  }
}

/** Send one request. Returns `{ok, status, json}`, or null if the server gave no reply. */
async function sendOnce(route, body, signal) {
  const request = { signal };
  if (body) {
    request.method = "POST";
    request.headers = { "Content-Type": "application/json" };
    request.body = JSON.stringify(body);
  }

  try {
    const response = await fetch(`api/${route}`, request);
    const { ok, status } = response;
    if (GATEWAY_ERRORS.includes(status)) {
      return null;
    }
    if (ok) {
      return { ok, status, json: await response.json() };
    }
    const refusal = await response.json().catch(() => null); // a failure's body may be plain text
    return { ok, status, json: refusal };
  } catch {
    return null;
  }
}

/** Return a good reply's JSON, or throw the cause that a bad one gives. */
function contentOf(reply) {
  if (reply.ok) {
    return reply.json;
  }
  const cause = reply.json?.error ?? `the server failed (error ${reply.status})`;
  throw new Error(`Sorry: ${cause}.`);
}

function markStalled(requestId) {
  stalledRequests.add(requestId);
  stallListener(true);
}

function unmarkStalled(requestId) {
  if (stalledRequests.has(requestId)) {
    stalledRequests.delete(requestId);
    stallListener(stalledRequests.size > 0);
  }
}
