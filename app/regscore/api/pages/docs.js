// Starts Swagger UI, with workarounds for the ways in which it does not suit this API.

const JSON_TYPE = "application/json";

/** Swagger UI would save a report as plain text. As an attachment, it keeps its type and name. */
function saveReportAsPage(ResponseBody, { React }) {
  return function ResponseBodyOrPage(props) {
    if (!props.contentType?.startsWith("text/html")) return React.createElement(ResponseBody, props);
    const headers = { "content-disposition": 'attachment; filename="report.html"' };
    return React.createElement(ResponseBody, { ...props, headers });
  };
}

/** Swagger UI counts a form as an edited body, and would keep it under another media type. */
function startFromExample(setRequestContentType, { oas3Actions, oas3Selectors }) {
  return (choice) => {
    const { pathMethod } = choice;
    const former = oas3Selectors.requestContentType(...pathMethod);
    const action = setRequestContentType(choice);
    if (former && former !== choice.value) {
      oas3Actions.setRequestBodyValue({ value: undefined, pathMethod });
    }
    return action;
  };
}

/** Swagger UI would check the parameters even beside JSON, where they are hidden and not sent. */
function checkOnlyWhatIsSent(validateParams, { oas3Selectors, specActions }) {
  return (pathMethod, ...rest) => {
    const isJson = oas3Selectors.requestContentType(...pathMethod) === JSON_TYPE;
    if (isJson) return specActions.clearValidateParams(pathMethod);
    return validateParams(pathMethod, ...rest);
  };
}

/** Swagger UI keeps the parameters that were typed for a table, and would send them with JSON. */
function dropQueryBesideJson(request) {
  if (request.headers["Content-Type"] === JSON_TYPE) request.url = request.url.split("?")[0];
  return request;
}

function workarounds() {
  return {
    wrapComponents: { responseBody: saveReportAsPage },
    statePlugins: {
      oas3: { wrapActions: { setRequestContentType: startFromExample } },
      spec: { wrapActions: { validateParams: checkOnlyWhatIsSent } },
    },
  };
}

const reply = await fetch("openapi.json");
const spec = await reply.json();
// Every address is relative to this page, so that it works behind any path prefix.
spec.servers = [{ url: new URL(".", location.href).href.replace(/\/$/, "") }];
// For a missing file, Swagger UI would only tint the picker. The service says what is wrong.
for (const { post } of Object.values(spec.paths)) {
  delete post?.requestBody.content["multipart/form-data"]?.schema.required;
}

SwaggerUIBundle({
  dom_id: "#swagger-ui",
  spec,
  plugins: [workarounds],
  requestInterceptor: dropQueryBesideJson,
  deepLinking: true,
  validatorUrl: null,
});
