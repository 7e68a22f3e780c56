# .ci/check-deploy replays these steps without Docker, and stops at an instruction that it does not know.
FROM python:3.11 AS build

# Compiled kernels are kept by processor, so the image names one and not its builder's.
# x86-64-v3 lets analyses use AVX2, on machines that have it.
ARG CPU=generic
ENV NUMBA_CPU_NAME=$CPU NUMBA_CPU_FEATURES="" NUMBA_CACHE_DIR=/opt/topicwire/kernels
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /usr/src/topicwire
COPY pyproject.toml constraints.txt README.md ./
COPY app app
# py-rattler only fetches the embedded server, which has no place in a container.
RUN python3 -m venv /opt/topicwire \
    && /opt/topicwire/bin/pip install --quiet --constraint constraints.txt '.[kafka,postgres]' \
    && /opt/topicwire/bin/pip uninstall --quiet --yes py-rattler pip setuptools \
    && rm -r /opt/topicwire/lib/python3*/site-packages/scipy/*/tests /opt/topicwire/lib/python3*/site-packages/numba/tests
COPY deploy/image/compile_kernels.py ./
RUN /opt/topicwire/bin/python compile_kernels.py && chmod -R a+rX /opt/topicwire/kernels
COPY deploy/image/entrypoint /opt/topicwire/bin/


FROM python:3.11-slim

ARG CPU=generic
ENV NUMBA_CPU_NAME=$CPU NUMBA_CPU_FEATURES="" NUMBA_CACHE_DIR=/tmp/kernels
ENV PATH=/opt/topicwire/bin:$PATH TOPICWIRE_HOST=0.0.0.0 TOPICWIRE_PORT=8000 TOPICWIRE_METRICS_PORT=8000
COPY --from=build /opt/topicwire /opt/topicwire
WORKDIR /tmp
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s CMD ["python", "-c", \
    "import os, http.client as h; c = h.HTTPConnection('127.0.0.1', os.environ['TOPICWIRE_PORT']); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["entrypoint"]
CMD ["serve"]
