import assert from "node:assert/strict";
import { test } from "node:test";
import { sameClaims } from "../src/account-keys";
import { isRoutine, Rotations } from "../src/worker/guard/rotation";

function exchange(line: string) {
  const [method = "", path, status = "200"] = line.split(" ");
  return { method, url: `https://shop.example${path}`, statusCode: Number(status) };
}

function jwt(claims: object): string {
  return `eyJhbGciOiJIUzI1NiJ9.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.c2lnbmF0dXJl`;
}

test("a request is routine only if it went through, and read or renewed without naming anyone", () => {
  const routine = `GET /,GET /issues?page=2&q=bug,GET /api/auth/session,GET /api/me?_=1700000000 304,POST /auth/refresh 204,
    POST /oauth/token/refresh,POST /RotateCookies`;
  for (const line of routine.split(/,\s*/)) assert.equal(isRoutine(exchange(line)), true, line);
  const doubtful = `POST /session,POST /graphql,DELETE /session,GET /logout,GET /users/sign_out,GET /as/bob,GET /?user=2,
    GET /?bob,GET /accounts/7/switch,GET /home 302,GET /inbox 401,POST /refresh?account=2,POST /switch/refresh`;
  for (const line of doubtful.split(/,\s*/)) assert.equal(isRoutine(exchange(line)), false, line);
});

test("two tokens have the same claims if only their times and ids differ", () => {
  const ann = jwt({ sub: "ann", org: "a", iat: 1, exp: 2, jti: "x" });
  assert.equal(sameClaims(ann, jwt({ org: "a", sub: "ann", iat: 3, exp: 4, jti: "y" })), true);
  assert.equal(sameClaims(ann, jwt({ sub: "bob", org: "a" })), false);
  assert.equal(sameClaims(ann, jwt({ sub: "ann", org: "b" })), false);
  for (const other of ["", "eyJ.eyJ.x", "9f3a"]) assert.equal(sameClaims(ann, other), undefined);
  assert.equal(sameClaims(jwt({ jti: "x" }), jwt({ jti: "y" })), undefined);
});

test("a new value keeps the account only with the evidence of a routine response", () => {
  let respond = (_: object): void => {};
  const onHeadersReceived = {
    hasListener: () => false,
    addListener: (listener: typeof respond) => (respond = listener),
  };
  Object.assign(chrome, { webRequest: { onHeadersReceived } });
  const rotations = new Rotations();
  rotations.listen(true);
  const keeps = (name: string, before: string, now: string, ...lines: string[]): boolean => {
    const responseHeaders = [{ name: "Set-Cookie", value: `${name}=${now}; HttpOnly` }];
    for (const line of lines) respond({ ...exchange(line), requestId: now, responseHeaders });
    return rotations.keepsAccount(name, before, now);
  };
  assert.equal(keeps("user_session", "9f3a01", "77c2e0", "GET /"), true);
  assert.equal(keeps("sid", "ann|17001|9f3a", "ann|17002|11bc", "GET /"), true);
  assert.equal(keeps("sid", "ann|17001|9f3a", "bob|17002|11bc", "GET /"), false);
  assert.equal(keeps("sid", "9f3a01", "11aa22"), false);
  assert.equal(keeps("sid", "9f3a01", "33bb44", "POST /login 303", "GET /"), false);
  assert.equal(keeps("sid", "9f3a01", "", "GET /"), false);
  assert.equal(keeps("account_id", "1", "2", "GET /"), false);
  assert.equal(keeps("token", jwt({ sub: "ann" }), jwt({ sub: "bob" }), "GET /"), false);
});
