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

export async function call(method, url, body) {
  // Signing in again, in any tab, replaces the token.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";
  let reply, answer;
  try {
    reply = await fetch(url, {
      method,
      headers: { "Content-Type": "application/json", "X-CSRFToken": token },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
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
