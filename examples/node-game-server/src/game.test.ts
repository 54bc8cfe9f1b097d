import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { test } from "node:test";

import { gameServer, type Match } from "./game.js";
import { type Entry, Leaderboard, type Result } from "./leaderboard.js";

test("matches become ranks, once each", async (t) => {
  assert.ok(process.env.SCORERANK_URL, "set SCORERANK_URL, or use run.sh");
  const leaderboard = new Leaderboard(process.env.SCORERANK_URL, `test-${randomUUID()}`, process.env.SCORERANK_KEY);
  await leaderboard.create({ operator: "sum", max: 100 });
  const server = gameServer(leaderboard).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const game = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const finish = (match: Match): Promise<Response> => fetch(`${game}/matches`, { method: "POST", body: JSON.stringify(match) });
  const standings = async (query: string): Promise<string[]> => {
    const entries = (await (await fetch(`${game}/standings${query}`)).json()) as Entry[];
    return entries.map((entry) => `${entry.rank} ${entry.name} ${entry.score}`);
  };

  await finish({
    id: "m1",
    scores: [
      { player: "ada", name: "Ada", score: 30 },
      { player: "bo", name: "Bo", score: "20" },
      { player: "cy", name: "Cy", score: 10 },
      { player: "di/ü", name: "Di", score: 5 },
    ],
  });
  const rematch: Match = { id: "m2", scores: [{ player: "bo", score: 25 }] };
  for (const outcome of ["applied", "duplicate"] as const) {
    const before = outcome === "applied" ? { previous_score: 20, previous_rank: 2 } : {};
    const expected: Result[] = [{ id: "m2", outcome, score: 45, rank: 1, ...before }];
    assert.deepEqual(await (await finish(rematch)).json(), expected);
  }
  assert.equal((await finish({ id: "m3", scores: [{ player: "cy", score: 9000 }] })).status, 422);

  assert.deepEqual(await standings(""), ["1 Bo 45", "2 Ada 30", "3 Cy 10"]);
  assert.deepEqual(await standings(`?around=${encodeURIComponent("di/ü")}`), ["2 Ada 30", "3 Cy 10", "4 Di 5"]);
});
