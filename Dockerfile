# docker build -t pagequilt .
# docker build -t pagequilt-browser --target browser .

ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
WORKDIR /source
RUN python -m venv /opt/pagequilt
# The dependencies come first, so that a change to the code does not install them again.
COPY requirements/run.txt ./
RUN /opt/pagequilt/bin/pip install --no-cache-dir --no-deps -r run.txt
COPY pyproject.toml README.md ./
COPY shared shared
COPY services services
RUN /opt/pagequilt/bin/pip install --no-cache-dir --no-deps .

FROM ${BASE} AS base
# tini reaps the processes that a browser or a killed worker leaves behind.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /tmp pagequilt \
    && install -d -o pagequilt -g pagequilt -m 700 /data
COPY --from=build /opt/pagequilt /opt/pagequilt
ENV PATH=/opt/pagequilt/bin:$PATH PAGEQUILT_HOST=0.0.0.0 PAGEQUILT_DATA=/data
USER 10001:10001
EXPOSE 8080
ENTRYPOINT ["tini", "--", "pagequilt"]
CMD ["serve"]

FROM base AS browser
USER root
RUN apt-get update \
    && apt-get install --yes --no-install-recommends chromium-headless-shell fonts-liberation \
    && rm -rf /var/lib/apt/lists/*
USER 10001:10001

FROM base AS plain
