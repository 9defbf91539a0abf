openapi: 3.0.3
info:
  title: Batchwell
  version: "1"
  license: {name: Apache-2.0}
  description: |
    Serves decoded, batched training data. A batch depends only on the spec, the data and the
    stream parameters, so any replica gives the same bytes.

    A request's body is JSON whatever its Content-Type. Unknown query parameters and unknown keys
    of a spec are refused. Every response has an `X-Request-Id`.
security:
  - token: []
  - {}

paths:
  /v1/batches:
    post:
      operationId: streamSpec
      summary: Stream the batches of a spec
      description: Nothing needs registering, so any replica answers.
      parameters:
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/shuffle"
        - $ref: "#/components/parameters/seed"
        - $ref: "#/components/parameters/epoch"
        - $ref: "#/components/parameters/epochs"
        - $ref: "#/components/parameters/shard"
        - $ref: "#/components/parameters/shards"
        - $ref: "#/components/parameters/start"
        - $ref: "#/components/parameters/stride"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/records"
      requestBody: {$ref: "#/components/requestBodies/Spec"}
      responses:
        "200": {$ref: "#/components/responses/Batches"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/datasets:
    post:
      operationId: registerDataset
      summary: Register a spec with this replica
      parameters:
        - name: wait
          in: query
          description: With false, answer 202 at once if the files are not open yet.
          schema: {type: boolean, default: true}
      requestBody: {$ref: "#/components/requestBodies/Spec"}
      responses:
        "200": {$ref: "#/components/responses/Dataset"}
        "201": {$ref: "#/components/responses/Dataset"}
        "202": {$ref: "#/components/responses/Dataset"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listDatasets
      summary: List the registered specs
      description: Reads no data, so each state is the last one known.
      responses:
        "200":
          description: The datasets, sorted by id.
          content:
            application/json:
              schema:
                type: object
                required: [datasets]
                properties:
                  datasets: {type: array, items: {$ref: "#/components/schemas/DatasetSummary"}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/datasets/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: describeDataset
      summary: Describe a dataset as its files are now
      responses:
        "200": {$ref: "#/components/responses/Dataset"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: forgetDataset
      summary: Forget a spec
      responses:
        "204": {description: Forgotten. Open streams go on.}
        default: {$ref: "#/components/responses/Problem"}

  /v1/datasets/{id}/batches:
    get:
      operationId: streamDataset
      summary: Stream the batches of a registered spec
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/shuffle"
        - $ref: "#/components/parameters/seed"
        - $ref: "#/components/parameters/epoch"
        - $ref: "#/components/parameters/epochs"
        - $ref: "#/components/parameters/shard"
        - $ref: "#/components/parameters/shards"
        - $ref: "#/components/parameters/start"
        - $ref: "#/components/parameters/stride"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/records"
      responses:
        "200": {$ref: "#/components/responses/Batches"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/datasets/{id}/records/{n}:
    get:
      operationId: showRecord
      summary: Show one record undecoded, even if it will not decode
      parameters:
        - $ref: "#/components/parameters/id"
        - name: "n"
          in: path
          required: true
          description: The record's number in file order, as in a batch's `records` and in errors.
          schema: {type: integer, format: int64, minimum: 0}
        - name: part
          in: query
          description: Needed with `mix`. The record's part, as in a batch's `parts`.
          schema: {type: integer, minimum: 0}
      responses:
        "200":
          description: Where the record is and what it holds.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Record"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/datasets/{id}/preview.png:
    get:
      operationId: drawDataset
      summary: Draw the first batch of a registered spec's stream
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/shuffle"
        - $ref: "#/components/parameters/seed"
        - $ref: "#/components/parameters/epoch"
        - $ref: "#/components/parameters/epochs"
        - $ref: "#/components/parameters/shard"
        - $ref: "#/components/parameters/shards"
        - $ref: "#/components/parameters/start"
        - $ref: "#/components/parameters/stride"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/records"
      responses:
        "200": {$ref: "#/components/responses/Sheet"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/preview.png:
    post:
      operationId: drawSpec
      summary: Draw the first batch of a spec's stream
      parameters:
        - $ref: "#/components/parameters/shuffle"
        - $ref: "#/components/parameters/seed"
        - $ref: "#/components/parameters/epoch"
        - $ref: "#/components/parameters/epochs"
        - $ref: "#/components/parameters/shard"
        - $ref: "#/components/parameters/shards"
        - $ref: "#/components/parameters/start"
        - $ref: "#/components/parameters/stride"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/records"
      requestBody: {$ref: "#/components/requestBodies/Spec"}
      responses:
        "200": {$ref: "#/components/responses/Sheet"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/preview:
    post:
      operationId: summarizeSpec
      summary: Summarize the first batch of a spec's stream, as the explorer shows it
      parameters:
        - $ref: "#/components/parameters/shuffle"
        - $ref: "#/components/parameters/seed"
        - $ref: "#/components/parameters/epoch"
        - $ref: "#/components/parameters/epochs"
        - $ref: "#/components/parameters/shard"
        - $ref: "#/components/parameters/shards"
        - $ref: "#/components/parameters/start"
        - $ref: "#/components/parameters/stride"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/records"
        - name: wait
          in: query
          description: With false, wait only a second for indexing before the 503 that has its progress.
          schema: {type: boolean, default: true}
        - name: row
          in: query
          description: Summarize only this one of the batch's `rows`, from 0, larger and at greater length.
          schema: {type: integer, minimum: 0}
      requestBody: {$ref: "#/components/requestBodies/Spec"}
      responses:
        "200":
          description: Up to 128 records, with values as text and images as thumbnails.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Preview"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/labels:
    post:
      operationId: countLabels
      summary: Count how often an epoch serves each label
      requestBody: {$ref: "#/components/requestBodies/Spec"}
      responses:
        "200":
          description: The counts of each feature that has a vocabulary, is named like a label, or has up to 20 values.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Labels"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/inspect:
    post:
      operationId: inspect
      summary: Infer a spec from the files
      requestBody: {$ref: "#/components/requestBodies/Spec"}
      responses:
        "200":
          description: A spec that runs as it is, and what was found.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Report"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/check:
    post:
      operationId: check
      summary: Decode every record and list the bad ones
      parameters:
        - $ref: "#/components/parameters/format"
      requestBody: {$ref: "#/components/requestBodies/Spec"}
      responses:
        "200":
          description: A stream of `progress` and `bad` messages, then `end`. The schema is that of one message.
          content:
            application/x-ndjson:
              schema: {$ref: "#/components/schemas/CheckMessage"}
            application/vnd.msgpack:
              schema: {$ref: "#/components/schemas/Msgpack"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/files:
    get:
      operationId: listFiles
      summary: List a data folder
      parameters:
        - {name: path, in: query, description: The folder. By default the top., schema: {type: string}}
        - {name: after, in: query, description: The `next` of the page before., schema: {type: string}}
      responses:
        "200":
          description: Up to 1,000 entries, sorted by name.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Files"}
        default: {$ref: "#/components/responses/Problem"}

  /:
    get:
      operationId: explorer
      summary: The explorer, a page on which to see data
      security: []
      responses:
        "200":
          description: The page. It asks for the token if the server has one.
          content:
            text/html: {}
        default: {$ref: "#/components/responses/Problem"}

  /explorer/{file}:
    get:
      operationId: explorerFile
      summary: A file of the explorer
      security: []
      parameters:
        - {name: file, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: A script, style sheet or icon.
          content: {text/javascript: {}, text/css: {}, image/svg+xml: {}}
        default: {$ref: "#/components/responses/Problem"}

  /metrics:
    get:
      operationId: metrics
      summary: Prometheus metrics
      responses:
        "200": {$ref: "#/components/responses/Text"}
        default: {$ref: "#/components/responses/Problem"}

  /healthz:
    get:
      operationId: health
      summary: Whether the process answers
      security: []
      responses:
        "200": {$ref: "#/components/responses/Text"}
        default: {$ref: "#/components/responses/Problem"}
    head:
      operationId: healthStatus
      security: []
      responses:
        "200": {description: The process answers.}

  /readyz:
    get:
      operationId: ready
      summary: Whether to send this replica new streams
      security: []
      responses:
        "200": {$ref: "#/components/responses/Text"}
        default: {$ref: "#/components/responses/Problem"}
    head:
      operationId: readyStatus
      security: []
      responses:
        "200": {description: Ready.}
        "503": {description: Draining.}

  /openapi.yaml:
    get:
      operationId: openapi
      summary: This description
      security: []
      responses:
        "200":
          description: An OpenAPI document.
          content:
            application/yaml:
              schema: {type: object}
        default: {$ref: "#/components/responses/Problem"}

components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: |
        Needed if the server has a `--token-file`, as it must unless it listens on loopback.
        On Linux, a server without one serves `/v1` only to its own user and root.

  parameters:
    id:
      {name: id, in: path, required: true, description: A hash of the spec., schema: {type: string}}
    format:
      name: format
      in: query
      description: By default the one that `Accept` names, else json.
      schema: {type: string, enum: [json, msgpack]}
    shuffle:
      name: shuffle
      in: query
      description: A permutation of the whole dataset, drawn from seed and epoch, in place of file order.
      schema: {type: boolean, default: false}
    seed:
      name: seed
      in: query
      description: Decides the shuffle and the random transforms.
      schema: {type: integer, format: int64, default: 0}
    epoch:
      name: epoch
      in: query
      description: The first epoch.
      schema: {type: integer, format: int64, minimum: 0, default: 0}
    epochs:
      name: epochs
      in: query
      description: How many epochs; 0 never ends.
      schema: {type: integer, format: int64, minimum: 0, default: 1}
    shard:
      name: shard
      in: query
      description: This trainer's rank.
      schema: {type: integer, minimum: 0, default: 0}
    shards:
      name: shards
      in: query
      description: The world size. Every shard gets the same number of batches.
      schema: {type: integer, minimum: 1, default: 1}
    start:
      name: start
      in: query
      description: Batches to pass over first.
      schema: {type: integer, format: int64, minimum: 0, default: 0}
    stride:
      name: stride
      in: query
      description: Serve every stride-th batch from start.
      schema: {type: integer, format: int64, minimum: 1, default: 1}
    limit:
      name: limit
      in: query
      description: The most batches to serve.
      schema: {type: integer, format: int64, minimum: 0}
    cursor:
      name: cursor
      in: query
      description: Continue after the batch that carried this cursor, on any replica and at any world size.
      schema: {type: string}
    records:
      name: records
      in: query
      description: Serve only these records, augmented as in seed and epoch.
      explode: false
      schema: {type: array, items: {type: integer, format: int64, minimum: 0}}

  requestBodies:
    Spec:
      required: true
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Spec"}
          example:
            files: input.data
            features:
              x: {from: [0, 1, 2], dtype: float32}
              "y": {from: 3, dtype: float32}
            batch: {size: 1024, mode: fixed}

  responses:
    Batches:
      description: |
        A stream of `header`, each `batch`, then `end`. The schema is that of one message.
        A failure after the first batch is an `error` message, after which the response is cut off.
      content:
        application/x-ndjson:
          schema: {$ref: "#/components/schemas/StreamMessage"}
        application/vnd.msgpack:
          schema: {$ref: "#/components/schemas/Msgpack"}
    Dataset:
      description: The dataset. From a registration, 201 if it is new, 200 if it was known, 202 while it is indexed.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Dataset"}
    Sheet:
      description: |
        A contact sheet of up to 256 images, with normalisation undone, boxes, labels and masks drawn,
        and padding striped. A spec with no image gets 422, and parameters that choose no batch get 404.
      content:
        image/png:
          schema: {type: string, format: binary}
    Text:
      description: Plain text.
      content:
        text/plain:
          schema: {type: string}
    Problem:
      description: |
        | Status | When |
        |---|---|
        | 400 | The spec or a parameter is malformed |
        | 401 | The token is missing or wrong |
        | 403 | A path is outside the data folders, or the request is from another user, a foreign web page or a foreign host name |
        | 404 | No such dataset, file or record |
        | 409 | The data changed under a cursor or a stream |
        | 413 | Past a limit |
        | 422 | The data is corrupt or does not fit the spec |
        | 429 | No capacity now |
        | 500 | A fault in the server |
        | 503 | Indexing, draining, or the object store is unreachable |
        | 507 | The state folder cannot take what is needed |
      headers:
        Retry-After:
          description: Seconds to wait, with 429 and 503.
          schema: {type: integer}
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}

  schemas:
    Problem:
      description: An error, as in RFC 9457.
      type: object
      required: [type, title, status, code, detail, hint]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        code: {type: string, description: A fixed name for programs to test.}
        detail: {type: string, description: What was expected and what was found.}
        hint: {type: string, description: What to change.}
        file: {type: string}
        record: {type: integer, format: int64}
        offset: {type: integer, format: int64}
        line: {type: integer, format: int64}
        column: {type: integer, format: int64}
        feature: {type: string}
        spec_line: {type: integer, format: int64, description: "Where the posted spec has the key at fault, from 1."}
        spec_column: {type: integer, format: int64}
        progress: {$ref: "#/components/schemas/Progress"}
        request_id: {type: string, description: "With 500, the key to the server's log."}
    Progress:
      type: object
      required: [done, total, unit]
      properties:
        done: {type: integer, format: int64}
        total: {type: integer, format: int64}
        unit: {type: string}

    Msgpack:
      description: |
        The messages of the JSON form as msgpack maps, back to back. Each is a fixmap whose first key
        is `size`, the message's length as 0xcf and eight bytes. A tensor's `data` is one bin of
        little-endian values that starts at a multiple of 16 in its message, or a flat array for
        `string` and `bytes`. Ignore unknown keys.

        With `Accept: application/vnd.msgpack; words=table`, the `data` of a list of strings is a bin of
        int32 numbers into a table that the client keeps for the response. A message `{"type": "words",
        "first": n, "words": [...]}` before a batch replaces the table from number n on.

        With `memory=shared` in `Accept`, a client on the server's machine can lend buffers, as docs/api.md
        describes. A message `{"type": "shared", "sizes": [...]}` then stands for batches in the oldest of them.
      type: string
      format: binary
    StreamMessage:
      oneOf:
        - $ref: "#/components/schemas/Header"
        - $ref: "#/components/schemas/Batch"
        - $ref: "#/components/schemas/End"
        - $ref: "#/components/schemas/Error"
    CheckMessage:
      oneOf:
        - $ref: "#/components/schemas/CheckProgress"
        - $ref: "#/components/schemas/Bad"
        - $ref: "#/components/schemas/CheckEnd"
        - $ref: "#/components/schemas/Error"
    Header:
      type: object
      required: [type, records, batches, outputs, decoder, epoch, remaining, mode]
      properties:
        type: {type: string, enum: [header]}
        records: {type: integer, format: int64, description: In the dataset after split.}
        batches: {type: integer, format: int64, description: This shard's in a whole epoch.}
        remaining:
          description: |
            Batches this stream will send. It is -1 if the stream never ends, or spans several epochs of a packed
            mix, the only epochs that differ in their number of batches.
          type: integer
          format: int64
        epoch: {type: integer, format: int64, description: The first epoch served.}
        mode: {$ref: "#/components/schemas/Mode"}
        decoder: {type: string, description: The JPEG decoder. Pixels depend on it.}
        outputs: {$ref: "#/components/schemas/Outputs"}
        warnings: {type: array, items: {type: string}, description: What to know of how the files were read.}
        fingerprint: {type: string, description: "Equal between replicas only if their data, split and vocabularies are."}
        vocabularies: {$ref: "#/components/schemas/Vocabularies"}
        batching:
          type: object
          properties:
            size: {type: integer, description: "Records, or packed rows, per shard. Absent with `max_tokens`."}
            length: {type: integer, description: The values in a packed row.}
            parts: {type: integer, description: How many parts a mix or a balance has.}
            remainder: {$ref: "#/components/schemas/Remainder"}
            max_skipped: {type: integer, format: int64, description: "Present only with `on_error: skip`."}
            records_left:
              description: In the first epoch, after the cursor. It counts rows if packed, and batches with `max_tokens`.
              type: integer
              format: int64
            batches_left: {type: integer, format: int64, description: "In the first epoch, after the cursor."}
    Batch:
      type: object
      required: [type, epoch, index, count, cursor, records, features]
      properties:
        type: {type: string, enum: [batch]}
        epoch: {type: integer, format: int64}
        index: {type: integer, format: int64, description: Its position in the epoch.}
        count: {type: integer, description: "Records, or packed rows, in it."}
        cursor: {type: string}
        records:
          description: Each record's number, within its part in a mix. If packed, `[rows, pieces]`, padded with -1.
          allOf: [{$ref: "#/components/schemas/Tensor"}]
        parts:
          description: In a mix, the part that each of `records` belongs to, padded with -1.
          allOf: [{$ref: "#/components/schemas/Tensor"}]
        segments:
          description: If packed, each row's piece lengths, shaped as `records` and padded with 0.
          allOf: [{$ref: "#/components/schemas/Tensor"}]
        filler:
          description: "With `remainder: pad`, a bool for each record or packed row: true where it is a repeat that fills the batch."
          allOf: [{$ref: "#/components/schemas/Tensor"}]
        features: {type: object, additionalProperties: {$ref: "#/components/schemas/Tensor"}}
        skipped:
          description: Why each record that on_error left out is bad. Absent if none was.
          type: array
          items: {$ref: "#/components/schemas/Problem"}
    End:
      description: A stream without this message is incomplete.
      type: object
      required: [type, batches, records, skipped]
      properties:
        type: {type: string, enum: [end]}
        batches: {type: integer, format: int64}
        records: {type: integer, format: int64}
        skipped: {type: integer, format: int64}
    Error:
      type: object
      required: [type, error]
      properties:
        type: {type: string, enum: [error]}
        error: {$ref: "#/components/schemas/Problem"}
    CheckProgress:
      type: object
      required: [type, done, total, unit]
      properties:
        type: {type: string, enum: [progress]}
        done: {type: integer, format: int64}
        total: {type: integer, format: int64}
        unit: {type: string, enum: [records]}
    Bad:
      type: object
      required: [type, error]
      properties:
        type: {type: string, enum: [bad]}
        error: {$ref: "#/components/schemas/Problem"}
    CheckEnd:
      type: object
      required: [type, records, bad]
      properties:
        type: {type: string, enum: [end]}
        records: {type: integer, format: int64}
        bad: {type: integer, format: int64}
    Tensor:
      description: |
        In a ragged batch the records' values lie end to end, each in row-major order. The shape is their total and
        the axes after the last varying one: `[pixels, 3]` for `hwc` images, and `[values]` for `chw`.
      type: object
      required: [dtype, shape, data]
      properties:
        dtype: {$ref: "#/components/schemas/DType"}
        shape: {type: array, items: {type: integer, minimum: 0}}
        data:
          description: Nested arrays. "NaN", "Infinity" and "-Infinity" are strings, and bytes are base64.
          type: array
          items: {}
        lengths: {$ref: "#/components/schemas/Tensor"}
        item_lengths: {$ref: "#/components/schemas/Tensor"}
    Outputs:
      description: One record's value of each feature, or one packed row's.
      type: object
      additionalProperties:
        type: object
        required: [dtype, shape]
        properties:
          dtype: {$ref: "#/components/schemas/DType"}
          shape: {$ref: "#/components/schemas/Shape"}
          pad_side: {type: string, enum: [left], description: Present if padding comes before the data.}
          packed:
            description: In a packed batch, whether the first axis holds the row's values or one entry for each piece.
            type: string
            enum: [values, pieces]

    State: {type: string, enum: [indexing, ready, failed]}
    DatasetSummary:
      type: object
      required: [id, state, files]
      properties:
        id: {type: string}
        state: {$ref: "#/components/schemas/State"}
        files: {type: array, items: {type: string}, description: The spec's first four patterns.}
        records: {type: integer, format: int64}
        error: {$ref: "#/components/schemas/Problem"}
    Dataset:
      description: It has `progress` while indexing, `error` if it failed, and the rest when ready.
      type: object
      required: [id, state, spec]
      properties:
        id: {type: string}
        state: {$ref: "#/components/schemas/State"}
        spec:
          anyOf:
            - $ref: "#/components/schemas/Spec"
            - {type: object, description: "As an earlier version registered it, if this one refuses it."}
        progress: {$ref: "#/components/schemas/Progress"}
        error: {$ref: "#/components/schemas/Problem"}
        records: {type: integer, format: int64}
        outputs: {$ref: "#/components/schemas/Outputs"}
        vocabularies: {$ref: "#/components/schemas/Vocabularies"}
        statistics:
          description: What each feature with `standardize` found, with a value for each of its sources.
          type: object
          additionalProperties:
            type: object
            required: [mean, std]
            properties:
              mean: {type: array, items: {type: number}}
              std: {type: array, items: {type: number}}
        format: {$ref: "#/components/schemas/Format"}
        files: {type: integer, description: How many files the patterns match.}
        parts:
          description: The parts of a mix or a balance, in the order of their numbers in batches.
          type: array
          items: {$ref: "#/components/schemas/PartDescription"}
        cache:
          description: What the cache does for this dataset on this replica, estimated from the records served so far.
          type: object
          required: [share, bytes, needed_bytes, pixel_bytes, compact]
          properties:
            share: {type: number, minimum: 0, maximum: 1, description: The share of its images put or found in the cache.}
            bytes: {type: integer, format: int64, description: What those take.}
            needed_bytes: {type: integer, format: int64, description: The --cache-size that would hold all.}
            pixel_bytes: {type: integer, format: int64, description: "The same as pixels, which is fastest."}
            compact: {type: boolean, description: "JPEGs are kept as packed coefficients, since their pixels would not fit."}
        warnings: {type: array, items: {type: string}}
    Record:
      type: object
      required: [values]
      properties:
        file: {type: string}
        record: {type: integer, format: int64}
        offset: {type: integer, format: int64}
        line: {type: integer, format: int64}
        error: {$ref: "#/components/schemas/Problem"}
        values:
          description: Every key of the record. Empty, with `error`, if the record cannot be parsed.
          type: object
          additionalProperties:
            type: object
            required: [kind, count, values]
            properties:
              kind:
                anyOf:
                  - $ref: "#/components/schemas/DType"
                  - {type: string, enum: [text, file, missing]}
              count: {type: integer}
              steps: {type: array, items: {type: integer}, description: Each step's count in a feature list.}
              values:
                description: Numbers or strings. Bytes that are not text are an object with `size` and `image` or `base64`.
                type: array
                items: {}
              truncated: {type: boolean}
    Report:
      type: object
      required: [spec, format, files, records, features, order, warnings]
      properties:
        spec: {$ref: "#/components/schemas/Spec"}
        format: {$ref: "#/components/schemas/Format"}
        files: {type: integer}
        records: {type: integer, format: int64}
        features: {type: object, additionalProperties: {$ref: "#/components/schemas/Finding"}}
        order: {type: array, items: {type: string}, description: The features' names in the files' own order.}
        warnings: {type: array, items: {type: string}}
    Finding:
      description: One feature's values over the whole dataset.
      type: object
      required: [kind, dtype, shape, missing]
      properties:
        kind: {type: string, enum: [numbers, text, bytes, image, image file, image names, mask, boxes, tensor, labels]}
        dtype: {$ref: "#/components/schemas/DType"}
        shape: {$ref: "#/components/schemas/Shape"}
        missing: {type: integer, format: int64, description: "Records without a value, or with an empty cell."}
        length: {$ref: "#/components/schemas/Interval"}
        range: {$ref: "#/components/schemas/Interval"}
        mean: {type: number, description: Of the finite numbers.}
        std: {type: number, description: Their deviation as a population.}
        trim: {type: integer, format: int64, description: The value with which the lists were padded before they were stored.}
        notes: {type: array, items: {type: string}}
        images:
          description: From a sample.
          type: object
          properties:
            sampled: {type: integer}
            height: {$ref: "#/components/schemas/Interval"}
            width: {$ref: "#/components/schemas/Interval"}
            kinds: {type: object, additionalProperties: {type: integer}}
            rotated: {type: integer, description: Those that their EXIF orientation turns or mirrors.}
    PartDescription:
      type: object
      required: [name, records, share]
      properties:
        name: {type: string}
        records: {type: integer, format: int64}
        share: {type: number, description: Of the records served.}
    Preview:
      type: object
      required: [records, batches, mode, skipped]
      properties:
        records: {type: integer, format: int64, description: In the dataset after split.}
        batches: {type: integer, format: int64, description: This shard's in a whole epoch.}
        mode: {$ref: "#/components/schemas/Mode"}
        warnings: {type: array, items: {type: string}}
        skipped: {type: integer, description: Records that on_error left out of the batch.}
        problems: {type: array, items: {$ref: "#/components/schemas/Problem"}, description: Those of the first 20 skipped.}
        length: {type: integer, description: That of a packed row.}
        parts: {type: array, items: {$ref: "#/components/schemas/PartDescription"}}
        order: {type: array, items: {type: string}, description: "The features in the files' order, if they have one."}
        cursor: {type: string, description: Continues a stream with this batch. Absent at an epoch's start.}
        batch:
          description: Absent if the parameters choose none.
          type: object
          required: [epoch, index, count, features, rows]
          properties:
            epoch: {type: integer, format: int64}
            index: {type: integer, format: int64}
            count: {type: integer, description: "Records, or the pieces in packed rows. Each has one of `rows`."}
            images: {type: integer, description: "All of the batch's, also those without a thumbnail."}
            features:
              type: array
              items:
                type: object
                properties:
                  name: {type: string}
                  dtype: {$ref: "#/components/schemas/DType"}
                  shape: {$ref: "#/components/schemas/Shape"}
            rows: {type: array, items: {$ref: "#/components/schemas/PreviewRow"}}
    PreviewRow:
      type: object
      required: [record, caption, cells]
      properties:
        record: {type: integer, format: int64}
        part: {type: integer, description: In a mix.}
        packed_row: {type: integer, description: The row of a packed batch that holds this piece.}
        length: {type: integer, description: That of a packed piece.}
        filler: {type: boolean}
        caption: {type: string}
        cells:
          description: One for each feature.
          type: array
          items:
            type: object
            properties:
              text: {type: string, description: The start of the value. Absent for images and masks.}
              shape: {$ref: "#/components/schemas/Shape"}
              padding: {type: string, description: "The pad value, and how many rows of it fill the first axis."}
              tail: {type: string, description: "The value that a stored list ends in, and how often, if it may be padding."}
        thumbnails:
          type: array
          items:
            type: object
            required: [feature, size, padded]
            properties:
              feature: {type: integer, description: "A place in the batch's features, from 0."}
              index: {type: array, items: {type: integer}, description: Its place in a list or stack of images.}
              size: {$ref: "#/components/schemas/Shape"}
              padded: {$ref: "#/components/schemas/Shape"}
              image: {type: string, description: A data URL. Absent for what only pads a list.}
              mask: {type: string, description: A data URL to lay over the image.}
              boxes:
                type: array
                items:
                  type: object
                  properties:
                    corners: {type: array, items: {type: number}, description: "Left, top, right and bottom, in pixels."}
                    label: {type: string}
                    color: {type: string}
              points:
                description: The visible keypoints, in pixels.
                type: array
                items:
                  type: object
                  properties:
                    x: {type: number}
                    y: {type: number}
                    number: {type: integer, description: Its place in its object.}
                    color: {type: string}
    Labels:
      type: object
      required: [records, counted, sampled, labels]
      properties:
        records: {type: integer, format: int64, description: In an epoch.}
        counted: {type: integer, format: int64}
        sampled: {type: boolean, description: "True if the epoch has over 100,000 records, of which a sample is counted."}
        labels:
          type: array
          items:
            type: object
            properties:
              feature: {type: string}
              counts:
                description: The most frequent first. A class is given by its name.
                type: array
                items:
                  type: object
                  properties:
                    value: {type: string}
                    count: {type: integer, format: int64}
    Files:
      type: object
      required: [entries, total]
      properties:
        total: {type: integer, description: Entries in the whole folder.}
        next: {type: string, description: Present if there is another page.}
        entries:
          type: array
          items:
            type: object
            required: [name, path, dir, size]
            properties:
              name: {type: string}
              path: {type: string, description: As a spec names it.}
              dir: {type: boolean}
              size: {type: integer, format: int64}

    Spec:
      description: Which files to read, what to take from each record, and how to batch it.
      type: object
      oneOf: [{required: [files]}, {required: [mix]}]
      additionalProperties: false
      properties:
        files: {$ref: "#/components/schemas/Strings"}
        mix: {type: array, minItems: 1, items: {$ref: "#/components/schemas/Part"}, description: In place of files.}
        format: {$ref: "#/components/schemas/Format"}
        csv: {$ref: "#/components/schemas/CSV"}
        tokens: {$ref: "#/components/schemas/Tokens"}
        features: {$ref: "#/components/schemas/Features"}
        where: {$ref: "#/components/schemas/Where"}
        split: {$ref: "#/components/schemas/Split"}
        split_by: {$ref: "#/components/schemas/Key"}
        balance:
          description: Each value of this source becomes a part of equal weight.
          allOf: [{$ref: "#/components/schemas/Key"}]
        epoch_size:
          description: Records in an epoch of a mix. By default, all the parts' together.
          type: integer
          format: int64
          minimum: 1
        on_error: {type: string, enum: [fail, skip], default: fail}
        max_skipped: {type: integer, minimum: 0, description: "Per stream and epoch. By default 1% of the records, and at least 10."}
        batch:
          type: object
          additionalProperties: false
          properties:
            size: {type: integer, minimum: 1, default: 32, description: "Records, or packed rows, per shard."}
            mode: {$ref: "#/components/schemas/Mode"}
            by: {type: string, description: The feature whose length decides the buckets or the packing.}
            remainder: {$ref: "#/components/schemas/Remainder"}
            pad_multiple: {type: integer, minimum: 1}
            max_tokens:
              description: For `bucketed`, in place of `size`. No padded batch of `by` holds more values.
              type: integer
              minimum: 1
            length: {type: integer, minimum: 1, description: The values in a packed row.}
            packing:
              description: With `concat` a record runs on into the next row. `best_fit` cuts only those longer than a row.
              type: string
              enum: [concat, best_fit]
              default: concat
    Part:
      description: One dataset of a mix. A key that it leaves out is the spec's. All parts must have the same outputs.
      type: object
      required: [files, weight]
      additionalProperties: false
      properties:
        files: {$ref: "#/components/schemas/Strings"}
        weight: {type: number, minimum: 0, exclusiveMinimum: true, description: Its share of the records.}
        format: {$ref: "#/components/schemas/Format"}
        csv: {$ref: "#/components/schemas/CSV"}
        tokens: {$ref: "#/components/schemas/Tokens"}
        features: {$ref: "#/components/schemas/Features"}
        where: {$ref: "#/components/schemas/Where"}
        split: {$ref: "#/components/schemas/Split"}
        split_by: {$ref: "#/components/schemas/Key"}
    Features:
      description: Inferred if left out.
      type: object
      additionalProperties: {$ref: "#/components/schemas/Feature"}
    Where: {type: string, description: A CEL expression over a record's sources. Records for which it is true are kept.}
    Split:
      description: A share of the records, from 0 to 1, or a list of shares.
      anyOf:
        - $ref: "#/components/schemas/Interval"
        - {type: array, minItems: 1, items: {$ref: "#/components/schemas/Interval"}}
    Tokens:
      description: Reads a flat file of ids as whole windows, from the source `tokens`.
      type: object
      additionalProperties: false
      properties:
        dtype: {type: string, enum: [uint16, uint32, uint8, int16, int32, int64], description: The little-endian type of each id.}
        length: {type: integer, minimum: 1}
        stride: {type: integer, minimum: 1, description: By default the length.}
    CSV:
      description: Settles what a table's content leaves ambiguous.
      type: object
      additionalProperties: false
      properties:
        header: {type: boolean}
        columns: {type: array, items: {type: string}}
        delimiter: {type: string}
        quote: {type: string, description: "With `none`, quote marks are ordinary characters."}
        decimal: {type: string}
        missing: {$ref: "#/components/schemas/Strings"}
        skip_rows: {type: integer, minimum: 0}
        encoding: {type: string}
        group_by: {$ref: "#/components/schemas/Key"}
    Feature:
      type: object
      additionalProperties: false
      properties:
        from:
          description: By default the feature's name. Several sources stack on a new last axis.
          oneOf:
            - $ref: "#/components/schemas/Key"
            - {type: array, items: {$ref: "#/components/schemas/Key"}}
        dtype: {$ref: "#/components/schemas/DType"}
        shape: {$ref: "#/components/schemas/Shape"}
        separator: {type: string, description: Splits a text value into a list.}
        default: {description: Stands in for a missing value.}
        pad: {description: The value that fills padding.}
        pad_to: {$ref: "#/components/schemas/Numbers"}
        truncate: {type: boolean}
        pad_side: {type: string, enum: [right, left], default: right}
        trim: {description: The stored value that is dropped from a list's end.}
        max_length: {type: integer, minimum: 1, description: "Cuts the list, leaving room for append."}
        append: {description: "A value, or a list of them, added to the list's end."}
        vocabulary: {$ref: "#/components/schemas/Vocabulary"}
        hash: {type: integer, minimum: 1, description: "A number of buckets, as in tf.strings.to_hash_bucket_fast."}
        standardize:
          description: The records whose mean and std apply.
          type: object
          required: [files]
          additionalProperties: false
          properties:
            files: {$ref: "#/components/schemas/Strings"}
            split: {$ref: "#/components/schemas/Split"}
            split_by: {$ref: "#/components/schemas/Key"}
            where: {$ref: "#/components/schemas/Where"}
        unknown: {type: integer, description: The id of a value that the vocabulary lacks.}
        offset: {$ref: "#/components/schemas/Numbers"}
        mean: {$ref: "#/components/schemas/Numbers"}
        std: {$ref: "#/components/schemas/Numbers"}
        raw:
          description: The bytes are little-endian values of this type.
          type: object
          required: [dtype]
          additionalProperties: false
          properties:
            dtype: {$ref: "#/components/schemas/DType"}
        serialized: {type: boolean, description: The bytes come from tf.io.serialize_tensor.}
        image: {$ref: "#/components/schemas/Image"}
        boxes:
          description: The values are boxes that follow an image's transforms.
          type: object
          required: [image, format, normalized]
          additionalProperties: false
          properties:
            image: {type: string}
            format: {type: string, enum: [xyxy, yxyx, xywh, cxcywh]}
            normalized: {type: boolean}
            with: {type: array, items: {type: string}, description: Features that lose a row with each box cropped away.}
            without:
              description: Features that look like one row for each box, or like coordinates, but are to be served as stored.
              type: array
              items: {type: string}
            to:
              description: The form of the output; by default as `format` and `normalized` say.
              type: object
              additionalProperties: false
              properties:
                format: {type: string, enum: [xyxy, yxyx, xywh, cxcywh]}
                normalized: {type: boolean}
            min_size: {type: number, minimum: 0, description: Drops boxes with a side of fewer output pixels.}
        keypoints:
          description: The values are points, each x, y and perhaps a visibility, that follow an image's transforms.
          type: object
          required: [image]
          additionalProperties: false
          properties:
            image: {type: string}
            flip:
              description: The pairs of points that change places in a mirrored image; by default those that the files state.
              type: array
              items: {type: array, items: {type: integer, minimum: 0}, minItems: 2, maxItems: 2}
            normalized: {type: boolean, description: "Coordinates are from 0 to 1, not pixels."}
        mask:
          description: >-
            The value is a segmentation mask that follows an image's transforms. With the shape [-1] it is a mask
            for each object, from encoded images or from COCO's polygons and run lengths.
          type: object
          required: [image]
          additionalProperties: false
          properties:
            image: {type: string}
            dir: {$ref: "#/components/schemas/Folders"}
            colors: {type: array, items: {type: array, items: {type: integer}}}
            map:
              description: New numbers for classes, by class or as a list from class 0. Others keep theirs.
              oneOf:
                - {type: object, additionalProperties: {type: integer}}
                - {type: array, items: {type: integer}}
        geometry: {type: string, description: "The image feature whose source size, scale and offset to give."}
    Image:
      type: object
      additionalProperties: false
      properties:
        dir: {$ref: "#/components/schemas/Folders"}
        channels: {type: integer, enum: [1, 3, 4], default: 3}
        transforms: {type: array, items: {$ref: "#/components/schemas/Transform"}}
        filter: {type: string, enum: [bilinear, nearest, bicubic, lanczos, area], default: bilinear}
        antialias: {type: boolean, default: true}
        mean: {$ref: "#/components/schemas/Numbers"}
        std: {$ref: "#/components/schemas/Numbers"}
        layout: {type: string, enum: [hwc, chw], default: hwc}
        orientation: {type: string, enum: [stored, upright], default: stored}
        fast_decode: {type: boolean, default: false}
    Transform:
      type: object
      minProperties: 1
      maxProperties: 1
      additionalProperties: false
      properties:
        resize:
          type: object
          additionalProperties: false
          properties:
            height: {type: integer}
            width: {type: integer}
            short_side: {$ref: "#/components/schemas/Numbers"}
            max_size: {type: integer}
            long_side: {type: integer}
            fit: {type: string, enum: [stretch, cover, pad], default: stretch}
            align: {type: string, enum: [center, top_left]}
            fill: {$ref: "#/components/schemas/Numbers"}
        center_crop: {$ref: "#/components/schemas/Size"}
        random_crop: {$ref: "#/components/schemas/Size"}
        random_resized_crop:
          type: object
          required: [height, width]
          additionalProperties: false
          properties:
            height: {type: integer}
            width: {type: integer}
            scale: {$ref: "#/components/schemas/Interval"}
            ratio: {$ref: "#/components/schemas/Interval"}
        random_flip:
          type: object
          additionalProperties: false
          properties:
            p: {type: number, minimum: 0, maximum: 1, default: 0.5}
            axis: {type: string}
        scale_jitter:
          type: object
          required: [height, width]
          additionalProperties: false
          properties:
            height: {type: integer}
            width: {type: integer}
            scale_range: {$ref: "#/components/schemas/Interval"}
        pad:
          type: object
          required: [padding]
          additionalProperties: false
          properties:
            padding: {$ref: "#/components/schemas/Numbers"}
            fill: {$ref: "#/components/schemas/Numbers"}
        random_affine:
          type: object
          additionalProperties: false
          properties:
            p: {$ref: "#/components/schemas/Chance"}
            degrees: {$ref: "#/components/schemas/Numbers"}
            translate: {$ref: "#/components/schemas/Interval"}
            scale: {$ref: "#/components/schemas/Interval"}
            shear: {$ref: "#/components/schemas/Numbers"}
            fill: {$ref: "#/components/schemas/Numbers"}
        color_jitter:
          type: object
          additionalProperties: false
          properties:
            p: {$ref: "#/components/schemas/Chance"}
            brightness: {$ref: "#/components/schemas/Numbers"}
            contrast: {$ref: "#/components/schemas/Numbers"}
            saturation: {$ref: "#/components/schemas/Numbers"}
            hue: {$ref: "#/components/schemas/Numbers"}
        grayscale:
          type: object
          additionalProperties: false
          properties:
            p: {$ref: "#/components/schemas/Chance"}
        solarize:
          type: object
          required: [threshold]
          additionalProperties: false
          properties:
            p: {$ref: "#/components/schemas/Chance"}
            threshold: {type: number, minimum: 0, maximum: 255}
        gaussian_blur:
          type: object
          required: [kernel_size]
          additionalProperties: false
          properties:
            p: {$ref: "#/components/schemas/Chance"}
            kernel_size: {$ref: "#/components/schemas/Numbers"}
            sigma: {$ref: "#/components/schemas/Numbers"}
        rand_augment:
          type: object
          additionalProperties: false
          properties:
            p: {$ref: "#/components/schemas/Chance"}
            num_ops: {type: integer, minimum: 0, default: 2}
            magnitude: {type: integer, minimum: 0, maximum: 30, default: 9}
            fill: {$ref: "#/components/schemas/Numbers"}
        trivial_augment:
          type: object
          additionalProperties: false
          properties:
            p: {$ref: "#/components/schemas/Chance"}
            fill: {$ref: "#/components/schemas/Numbers"}
        random_erasing:
          type: object
          additionalProperties: false
          properties:
            p: {type: number, minimum: 0, maximum: 1, default: 0.5}
            scale: {$ref: "#/components/schemas/Interval"}
            ratio: {$ref: "#/components/schemas/Interval"}
            value: {anyOf: [{$ref: "#/components/schemas/Numbers"}, {type: string, enum: [random]}]}
    Chance: {type: number, minimum: 0, maximum: 1, default: 1, description: The chance that the transform applies.}
    Size:
      type: object
      required: [height, width]
      additionalProperties: false
      properties:
        height: {type: integer}
        width: {type: integer}
    Vocabulary:
      anyOf:
        - {type: array, items: {type: string}}
        - {type: array, items: {type: integer}}
        - {type: object, additionalProperties: {type: integer}}
        - type: object
          required: [files]
          properties:
            files: {$ref: "#/components/schemas/Strings"}
            split: {$ref: "#/components/schemas/Split"}
            split_by: {$ref: "#/components/schemas/Key"}
            where: {$ref: "#/components/schemas/Where"}
            min_count: {type: integer, minimum: 1, description: Leaves out values that occur less often.}
            max_size: {type: integer, minimum: 1, description: Keeps the most frequent values.}
    Vocabularies:
      description: Each feature's names in id order, or their ids by name.
      type: object
      additionalProperties: {$ref: "#/components/schemas/Vocabulary"}
    Remainder: {type: string, enum: [keep, drop, pad], default: keep}
    Folders:
      description: The values name files under this folder, glob or list of them. A name found in two is an error.
      allOf: [{$ref: "#/components/schemas/Strings"}]
    Format: {type: string, enum: [tfrecord, csv, folder, tar, parquet, jsonl, coco, yolo, voc, tokens]}
    Mode: {type: string, enum: [padded, fixed, ragged, bucketed, packed]}
    DType:
      type: string
      enum: [bool, uint8, int8, int16, int32, int64, float16, bfloat16, float32, float64, string, bytes]
    Shape: {type: array, items: {type: integer, minimum: -1}, description: A size of -1 varies between records.}
    Key:
      description: "An Example key, a CSV column's name or number, a tar member's extension, or a folder's image, label or path."
      oneOf: [{type: string}, {type: integer, minimum: 0}]
    Interval: {type: array, minItems: 2, maxItems: 2, items: {type: number}}
    Strings:
      oneOf: [{type: string}, {type: array, items: {type: string}}]
    Numbers:
      oneOf: [{type: number}, {type: array, items: {type: number}}]
