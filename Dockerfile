FROM node:22-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:22-slim
WORKDIR /app
COPY --from=build /app/package.json /app/LICENSE /app/openapi.yaml /app/*.schema.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/build/src build/src
COPY --from=build /app/build/code-cache build/code-cache
RUN chmod +x build/src/cli/main.js \
  && ln -s /app/build/src/cli/main.js /usr/local/bin/flinklet \
  && install -d -o node -g node /data
USER node
WORKDIR /data
VOLUME /data
EXPOSE 8081
HEALTHCHECK --interval=5s --timeout=3s --start-period=5s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:8081/overview').then((r) => process.exit(r.ok ? 0 : 1), () => process.exit(1))"]
ENTRYPOINT ["flinklet"]
CMD ["serve", "--host", "0.0.0.0", "--data-dir", "/data"]
