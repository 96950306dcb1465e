ARG PYTHON_IMAGE=python:3.13-slim

FROM ${PYTHON_IMAGE} AS build-slim
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /src
# The dependencies come first, so that a change of the source reuses their layer.
COPY requirements/slim.txt .
RUN python -m venv --without-pip /opt/regscore \
    && pip --python /opt/regscore/bin/python install --only-binary :all: --requirement slim.txt

FROM build-slim AS build-full
COPY requirements/runtime.txt .
RUN pip --python /opt/regscore/bin/python install --only-binary :all: --requirement runtime.txt

FROM build-slim AS package
COPY pyproject.toml README.md ./
COPY app app
RUN python -m venv --clear --without-pip /opt/regscore && pip --python /opt/regscore/bin/python install --no-deps .

FROM ${PYTHON_IMAGE} AS base
# /tmp is the one place that the service writes to: a font cache, and the counters that workers share.
ENV PATH=/opt/regscore/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    MPLCONFIGDIR=/tmp/matplotlib \
    REGSCORE_HOST=0.0.0.0
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=10s --start-period=20s \
    CMD ["python", "-c", "import http.client, os; probe = http.client.HTTPConnection('127.0.0.1', int(os.getenv('REGSCORE_PORT', 8000))); probe.request('GET', '/health'); raise SystemExit(probe.getresponse().status != 200)"]
ENTRYPOINT ["regscore"]
CMD ["serve"]

# Without the table and plotting libraries: docker build --target slim .
FROM base AS slim
COPY --from=build-slim /opt/regscore /opt/regscore
COPY --from=package /opt/regscore /opt/regscore

FROM base
COPY --from=build-full /opt/regscore /opt/regscore
COPY --from=package /opt/regscore /opt/regscore
