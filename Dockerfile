# The skill forge as an OpenEnv environment. This file has not been built or run.
#   docker build -t slideproof-forge .
#   docker run -p 127.0.0.1:8000:8000 -e SLIDEPROOF_FORGE_TOKEN slideproof-forge
FROM python:3.12-slim
COPY . /src
RUN pip install --no-cache-dir "/src[serve]" && useradd --create-home forge
USER forge
WORKDIR /home/forge
EXPOSE 8000
# It will not start without a token. Offline, only the shipped skill's script runs, so no sandbox is needed.
ENTRYPOINT ["slideproof", "forge", "serve", "--host", "0.0.0.0"]
CMD ["--offline", "--no-sandbox"]
