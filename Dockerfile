FROM python:3.11-slim-bookworm
COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt '/source[cluster]' \
    && useradd --create-home hearth \
    && install --directory --owner hearth --mode 700 /data
USER hearth
ENV HEARTH_DATA_DIR=/data
EXPOSE 8000
ENTRYPOINT ["hearth"]
CMD ["serve", "--host", "0.0.0.0"]
