# From the checkout's root: docker build -f deploy/Dockerfile -t pairveil .
# A training worker's image also needs: --build-arg EXTRAS=s3,ml
FROM python:3.11-slim-bookworm
ARG EXTRAS=s3

COPY . /tmp/source
RUN pip install --no-cache-dir -c /tmp/source/constraints.txt "/tmp/source[${EXTRAS}]" \
    && rm -r /tmp/source \
    && useradd --create-home --uid 1000 pairveil \
    && install -d -o pairveil -m 700 /data /home/pairveil/.cache

USER pairveil
ENV PAIRVEIL_HOME=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["pairveil"]
CMD ["serve", "--host", "0.0.0.0"]
