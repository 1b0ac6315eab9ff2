// Calls to the review API. Every failure is a Refusal whose `kind` says what to do about it.
import { screen } from "./dom.js";

const TIMEOUT_MS = 30_000;
const KINDS = { 400: "invalid", 401: "signed_out", 403: "forbidden", 404: "gone", 409: "stale" };

export class Refusal extends Error {
  constructor(kind, errors = []) {
    super(errors.map((each) => each.message).join(" "));
    this.kind = errors[0]?.code === "rules_changed" ? "rules_changed" : kind;
  }
}

export function request(url, options, timeoutMs = TIMEOUT_MS) {
  // Signing in again, in any tab, replaces the token.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";
  const headers = { ...options.headers, "X-CSRFToken": token };
  return fetch(url, { ...options, headers, signal: AbortSignal.timeout(timeoutMs) });
}

export async function call(method, url, body) {
  const headers = { "Content-Type": "application/json" };
  let reply, answer;
  try {
    reply = await request(url, { method, headers, body: body && JSON.stringify(body) });
    answer = reply.status === 204 ? null : await reply.json();
  } catch {
    throw new Refusal("unreachable");
  }
  if (reply.ok) return answer;
  const lacksToken = reply.status === 403 && answer.errors?.[0]?.message.startsWith("CSRF");
  throw new Refusal(lacksToken ? "signed_out" : (KINDS[reply.status] ?? "unreachable"), answer.errors);
}

export const get = (path) => call("GET", screen.dataset.api + path);
export const post = (path, body) => call("POST", screen.dataset.api + path, body);
