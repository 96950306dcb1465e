// Makes the calls that test_generated_clients.py checks, with openapi-generator's client: node caller.js URL
import { Action, Configuration, ProblemFromJSON, ResponseError, ScoringApi, Verdict } from "./index";

declare const process: { argv: string[] };

async function main() {
  const api = new ScoringApi(new Configuration({ basePath: process.argv[2] }));
  const [yTrue, yPred] = [[16777217, 0.1, 1e-7, 100], [16777216, 0.3, -0, 102]];

  console.log("mae", (await api.evaluate({ evaluateRequest: { yTrue, yPred } })).metrics.mae);
  const flat = await api.evaluate({ evaluateRequest: { yTrue: [1, 1], yPred: [1, 2] } });
  console.log("r2_is_null", flat.metrics.r2 === null);

  const rows = Array.from({ length: 60 }, (_, row) => row);
  const models = { old: { yPred: rows.map((row) => row + 4 + (row % 3)) }, new: { yPred: rows.map((row) => row + 1) } };
  const comparison = await api.compare({ compareRequest: { yTrue: rows, models, baseline: "old" } });
  console.log("switch", comparison.recommendation.action === Action.Switch);
  console.log("better", comparison.comparisons[0].verdict === Verdict.Better);

  const shard = { yTrue, yPred, confidence: 0.95, groups: { city: ["Köln", "<b>", "7", "7"] } };
  const summary = await api.summarize({ summarizeRequest: shard });
  const huge = await api.summarize({ summarizeRequest: { ...shard, yTrue: [1e21, 3e15, 1e-300, 5] } });
  const merged = await api.merge({ mergeRequest: { summaries: [summary, huge] } });
  const again = await api.merge({ mergeRequest: { summaries: [merged.summary, summary] } });
  console.log("merged_rows", again.n);
  console.log("merged_mae", again.metrics.mae);

  const page = await api.report({ reportRequest: { yTrue, yPred } });
  console.log("is_page", (await page.text()).includes("</html>"));
  console.log("first_metric", (await api.catalog()).metrics[0].name);
  await api.evaluate({ evaluateRequest: { yTrue, yPred: [1] } }).catch(async (refusal: ResponseError) => {
    console.log("refusal", ProblemFromJSON(await refusal.response.json()).code);
  });
}

main();
