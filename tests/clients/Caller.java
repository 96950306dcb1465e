// Makes the calls that test_generated_clients.py checks: java Caller URL
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.openapitools.client.ApiClient;
import org.openapitools.client.ApiException;
import org.openapitools.client.api.ScoringApi;
import org.openapitools.client.model.*;

public class Caller {
    public static void main(String[] args) throws Exception {
        var client = new ApiClient();
        client.updateBaseUri(args[0]);
        var api = new ScoringApi(client);
        var truth = List.of(16777217.0, 0.1, 1e-7, 100.0);
        var guess = List.of(16777216.0, 0.3, -0.0, 102.0);

        System.out.println("mae " + api.evaluate(new EvaluateRequest().yTrue(truth).yPred(guess)).getMetrics().get("mae"));
        var flat = api.evaluate(new EvaluateRequest().yTrue(List.of(1.0, 1.0)).yPred(List.of(1.0, 2.0)));
        System.out.println("r2_is_null " + (flat.getMetrics().get("r2") == null));

        var compared = new CompareRequest().baseline("old").putModelsItem("old", new Prediction()).putModelsItem("new", new Prediction());
        for (int row = 0; row < 60; row++) {
            compared.addYTrueItem((double) row);
            compared.getModels().get("old").addYPredItem(row + 4.0 + row % 3);
            compared.getModels().get("new").addYPredItem(row + 1.0);
        }
        var comparison = api.compare(compared);
        System.out.println("switch " + (comparison.getRecommendation().getAction() == Action.SWITCH));
        System.out.println("better " + (comparison.getComparisons().get(0).getVerdict() == Verdict.BETTER));

        var shard = new SummarizeRequest().yTrue(truth).yPred(guess).confidence(0.95);
        var summary = api.summarize(shard.groups(Map.of("city", List.of("K\u00f6ln", "<b>", "7", "7"))));
        var huge = api.summarize(shard.yTrue(List.of(1e21, 3e15, 1e-300, 5.0)));
        var merged = api.merge(new MergeRequest().summaries(List.of(summary, huge)));
        var again = api.merge(new MergeRequest().summaries(List.of(merged.getSummary(), summary)));
        System.out.println("merged_rows " + again.getN());
        System.out.println("merged_mae " + again.getMetrics().get("mae"));

        var page = api.report(new ReportRequest().yTrue(truth).yPred(guess)).toPath();
        System.out.println("is_page " + Files.readString(page).contains("</html>"));
        Files.delete(page);
        System.out.println("first_metric " + api.catalog().getMetrics().get(0).getName());
        try {
            api.evaluate(new EvaluateRequest().yTrue(truth).yPred(List.of(1.0)));
        } catch (ApiException refusal) {
            System.out.println("refusal " + client.getObjectMapper().readValue(refusal.getResponseBody(), Problem.class).getCode());
        }
    }
}
