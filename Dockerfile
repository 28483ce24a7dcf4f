# docker build -t flinklet .                        Flinklet alone
# docker build -t flinklet-flink --target flink .   in place of Apache Flink's image
ARG FLINK_IMAGE=flink:2.2.0-java17

FROM node:22-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:22-slim AS package
WORKDIR /app
COPY --from=build /app/package.json /app/LICENSE /app/openapi.yaml /app/*.schema.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/java java
COPY --from=build /app/build/src build/src
COPY --from=build /app/build/code-cache build/code-cache
RUN chmod +x build/src/cli/main.js

FROM ${FLINK_IMAGE} AS apache-flink

# Flink's image has no Java compiler, so the bridge is compiled here.
FROM eclipse-temurin:17-jdk AS bridge
COPY --from=package /usr/local/bin/node /usr/local/bin/node
COPY --from=package /app /app
COPY --from=apache-flink /opt/flink/lib /opt/flink/lib
COPY docker/compile-bridge.mjs /app/docker/
RUN FLINK_HOME=/opt/flink XDG_CACHE_HOME=/cache node /app/docker/compile-bridge.mjs \
  && chmod -R a+rX /cache

FROM apache-flink AS flink
USER root
COPY --from=package /usr/local/bin/node /usr/local/bin/node
COPY --from=package /app /opt/flinklet
COPY --from=bridge /cache /opt/flinklet/cache
# Kubernetes operators name /docker-entrypoint.sh as their pods' command.
RUN mv /docker-entrypoint.sh /flink-entrypoint.sh \
  && ln -s /opt/flinklet/build/src/cli/main.js /usr/local/bin/flinklet
COPY docker/entrypoint.sh /docker-entrypoint.sh
# Flink listens on every interface unless its configuration names one.
ENV XDG_CACHE_HOME=/opt/flinklet/cache FLINKLET_HOST=0.0.0.0
USER flink

FROM package AS flinklet
RUN ln -s /app/build/src/cli/main.js /usr/local/bin/flinklet \
  && install -d -o node -g node /data
USER node
WORKDIR /data
VOLUME /data
EXPOSE 8081
HEALTHCHECK --interval=5s --timeout=3s --start-period=5s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:8081/overview').then((r) => process.exit(r.ok ? 0 : 1), () => process.exit(1))"]
ENTRYPOINT ["flinklet"]
CMD ["serve", "--host", "0.0.0.0", "--data-dir", "/data"]
