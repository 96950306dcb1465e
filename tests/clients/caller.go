// Makes the calls that test_generated_clients.py checks: go run caller.go URL
package main

import (
	"context"
	"encoding/json"
	"example/regscore"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"strings"
)

func must[Reply any](reply Reply, _ *http.Response, err error) Reply {
	if err != nil {
		panic(err)
	}
	return reply
}

func main() {
	config := regscore.NewConfiguration()
	config.Servers[0].URL = os.Args[1]
	api, ctx := regscore.NewAPIClient(config).ScoringAPI, context.Background()
	truth, guess := []float64{16777217, 0.1, 1e-7, 100}, []float64{16777216, 0.3, math.Copysign(0, -1), 102}

	scores := must(api.Evaluate(ctx).EvaluateRequest(regscore.EvaluateRequest{YTrue: truth, YPred: guess}).Execute())
	fmt.Println("mae", *scores.Metrics["mae"])
	flat := regscore.EvaluateRequest{YTrue: []float64{1, 1}, YPred: []float64{1, 2}}
	fmt.Println("r2_is_null", must(api.Evaluate(ctx).EvaluateRequest(flat).Execute()).Metrics["r2"] == nil)
	if err := json.Unmarshal([]byte(`{"n": 1, "n_dropped": 0, "metrics": {}, "added_later": 1}`), scores); err != nil {
		panic(err)
	}

	var rows, older, newer []float64
	for row := 0; row < 60; row++ {
		rows, older, newer = append(rows, float64(row)), append(older, float64(row+4+row%3)), append(newer, float64(row+1))
	}
	compared := regscore.CompareRequest{YTrue: rows, Baseline: "old"}
	compared.SetModels(map[string]regscore.Prediction{"old": {YPred: older}, "new": {YPred: newer}})
	comparison := must(api.Compare(ctx).CompareRequest(compared).Execute())
	fmt.Println("switch", comparison.Recommendation.Action == regscore.SWITCH)
	fmt.Println("better", comparison.Comparisons[0].Verdict == regscore.BETTER)

	shard := regscore.SummarizeRequest{YTrue: truth, YPred: guess, Confidence: regscore.PtrFloat64(0.95)}
	shard.SetGroups(map[string][]string{"city": {"Köln", "<b>", "7", "7"}})
	summary := must(api.Summarize(ctx).SummarizeRequest(shard).Execute())
	shard.YTrue = []float64{1e21, 3e15, 1e-300, 5}
	huge := must(api.Summarize(ctx).SummarizeRequest(shard).Execute())
	merge := func(summaries ...map[string]interface{}) *regscore.MergedEvaluation {
		return must(api.Merge(ctx).MergeRequest(regscore.MergeRequest{Summaries: summaries}).Execute())
	}
	again := merge(merge(summary, huge).Summary, summary)
	fmt.Println("merged_rows", again.N)
	fmt.Println("merged_mae", *again.Metrics["mae"])

	file := must(api.Report(ctx).ReportRequest(regscore.ReportRequest{YTrue: truth, YPred: guess}).Execute())
	page, _ := io.ReadAll(file)
	os.Remove(file.Name())
	fmt.Println("is_page", strings.Contains(string(page), "</html>"))
	fmt.Println("first_metric", must(api.Catalog(ctx).Execute()).Metrics[0].Name)
	_, _, err := api.Evaluate(ctx).EvaluateRequest(regscore.EvaluateRequest{YTrue: truth, YPred: []float64{1}}).Execute()
	fmt.Println("refusal", err.(*regscore.GenericOpenAPIError).Model().(regscore.Problem).Code)
}
