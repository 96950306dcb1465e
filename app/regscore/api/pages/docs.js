// Swagger UI, with some of its habits mended.

/** It saves a reply that it shows as plain text, whatever its type. An attachment keeps its type and its name. */
const saveReportAsPage = (ResponseBody, { React }) =>
  function ResponseBodyOrPage(props) {
    const isPage = props.contentType?.startsWith("text/html");
    const headers = isPage ? { "content-disposition": 'attachment; filename="report.html"' } : props.headers;
    return React.createElement(ResponseBody, { ...props, headers });
  };

/** It takes a form for an edited body, and would carry that over to another media type. */
const startFromExample = (setRequestContentType, { oas3Actions, oas3Selectors }) => (choice) => {
  const { pathMethod } = choice;
  const former = oas3Selectors.requestContentType(...pathMethod);
  const done = setRequestContentType(choice);
  if (former && former !== choice.value) oas3Actions.setRequestBodyValue({ value: undefined, pathMethod });
  return done;
};

/** It keeps the parameters that were typed for a table, and would send them with JSON too. */
const requestInterceptor = (request) => {
  if (request.headers["Content-Type"] === "application/json") request.url = request.url.split("?")[0];
  return request;
};

const mended = () => ({
  wrapComponents: { responseBody: saveReportAsPage },
  statePlugins: { oas3: { wrapActions: { setRequestContentType: startFromExample } } },
});

// Every address is relative to this page, so that it works behind any path prefix.
const servers = [{ url: new URL(".", location.href).href.replace(/\/$/, "") }];
const spec = { ...(await (await fetch("openapi.json")).json()), servers };
// For a missing file it would only tint the picker. The service says what is wrong.
for (const { post } of Object.values(spec.paths)) delete post?.requestBody.content["multipart/form-data"]?.schema.required;
SwaggerUIBundle({ dom_id: "#swagger-ui", spec, plugins: [mended], requestInterceptor, deepLinking: true, validatorUrl: null });
