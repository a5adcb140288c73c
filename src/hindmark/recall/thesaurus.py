"""Other words for the same thing, as programmers use them. No hook reads this in the usual case."""

from __future__ import annotations

from hindmark.recall import terms

# Each line has words that can stand for each other. What follows `>` can stand for them,
# but not the other way round: a message broker may mean Kafka, but RabbitMQ does not.
_LINES = """
remove, delete, drop, rid, strip, rip out, take out, purge, eliminate, ditch, erase, wipe, retire
disable, turn off, switch off, skip, bypass, deactivate, suppress, ignore, silence, comment out, mute, off, opt out
enable, turn on, switch on, activate, opt in
increase, raise, bump, extend, lengthen, longer, higher, bigger, larger, double, boost, crank, enlarge, scale up
decrease, lower, reduce, shorten, shorter, smaller, shrink, halve, fewer, relax, loosen
upgrade, bump, update, latest, newer
downgrade, roll back, revert, older
pin, lock, freeze, exact version
rewrite, port, reimplement, rebuild, redo, convert, migrate, translate
split, break up, break apart, break, carve, extract, separate, decompose, divide, pull out, spin out, own
merge, combine, consolidate, unify, fold, join, collapse, squash
store, storage, keep, save, persist, hold, stash, put
cache, memoize, memoise, memoization, lru
retry, rerun, re run, try again, resend, reattempt, again, resubmit, replay
poll, every few, every second, every couple, periodically, interval, keep asking, keep checking, refetch, timer
sleep, delay, wait, pause, settimeout
mock, stub, fake, patch, monkeypatch, test double
generate, autogenerate, codegen, derive, scaffold
validate, validation, verify, verification, check
encrypt, encryption, cipher
compress, gzip, zip, brotli
parse, parser, extract, scrape, pull out
scrape, crawl, scraper
send, dispatch, deliver, push, emit, fire
fetch, load, retrieve, download, pull, get
preload, prefetch, eager, upfront, up front, warm, ahead
lazy, on demand, defer, first use
precompute, precalculate, materialize, materialise, denormalize, denormalise
compute, calculate, calculation, work out
render, draw, paint
resize, scale, downscale, thumbnail
share, common, reuse, single, same, one
duplicate, copy, clone, replicate
vendor, check in, commit, copy, bundle
hardcode, hard code, inline, bake, embed, literal
catch, swallow, except, rescue
deploy, release, ship, rollout, roll out, publish
restart, reboot, bounce, recycle
shard, partition
batch, bulk, group, chunk
parallel, parallelize, parallelise, concurrent, concurrently, simultaneously, same time
thread, multithreading, multithreaded, threadpool
process, multiprocessing, subprocess
async, asynchronous, asynchronously, asyncio, non blocking
synchronous, synchronously, sync, inline, blocking
automatic, automatically, auto, automate
manual, manually, by hand
custom, own, homegrown, home grown, hand rolled, handwritten, hand written, in house, bespoke, ourselves, scratch
global, singleton, module level, process wide, app wide, shared
all, every, whole, entire, everything, full, each
per, each, every
local, locally, on disk, on device
nightly, daily, every night, overnight, each night, midnight
startup, start up, boot, launch, init, starts
realtime, real time, live, instant
flaky, intermittent, unstable, flake, randomly
timeout, time out, time limit, deadline
ttl, expiry, expiration, lifetime, expire
limit, cap, maximum, max, ceiling, threshold
rate limit, throttle, ratelimit
lock, mutex, semaphore
database, db, sql
postgres, postgresql, pg, psql, psycopg
mongo, mongodb, mongoose, pymongo > document database, document store, document db, nosql
dynamo, dynamodb, cassandra, couchdb > nosql
redis, ioredis, valkey > key value
elasticsearch, elastic, opensearch > search cluster, search engine
kafka, kafkajs > message broker, event bus, event stream, broker
rabbitmq, rabbit, amqp, pika > message broker, message queue, broker
celery, sidekiq, bullmq, resque > task queue, job queue
sqlalchemy, prisma, sequelize, typeorm, hibernate, gorm, diesel > orm
orm, object relational > sqlalchemy, prisma, sequelize, typeorm, hibernate, gorm, diesel
kubernetes, k8s, kube, helm, eks, gke > orchestrator
docker, container, containerize, containerise, dockerize, dockerfile
serverless, lambda, cloud function, faas
microservice, separate service, own service, independent service, smaller service, standalone service
monolith, backend, app, application
monorepo, mono repo, single repo, one repo, single repository, one repository, same repo
repo, repository
submodule, subrepo
graphql, apollo, gql
grpc, protobuf, protocol buffer
websocket, web socket, socket io, ws, socket, persistent connection
sse, server sent, eventsource, event stream
ssr, server side, server rendered, on server
client side, browser, frontend, front end, client
server, backend, back end, server side
javascript, js
typescript, ts
go, golang
python, py
wasm, webassembly
regex, regexp, regular expression
css in, styled component, emotion
css, style, stylesheet, styling
redux, rtk > global store
localstorage, local storage, browser storage, web storage
jwt, json web > token
token, jwt, bearer
auth, authentication, authenticate, login, log in, sign in, signin
authorization, authorisation, permission, access control, acl, role, authz
session, login state, logged in
password, passphrase, credential
secret, credential, api key, key
tls, ssl, https, certificate, cert
oauth, oidc, sso, single sign
2fa, mfa, two factor, second factor, otp
sms, text message
email, mail, smtp
notification, alert, notify
env, environment, dotenv
config, configuration, setting, option
flag, toggle, switch
dependency, package, library, dep, lib, crate, gem
id, identifier, primary key, pk, key
uuid, guid
autoincrement, auto increment, sequential, serial, incrementing
float, floating point, double
money, price, amount, currency, monetary, total, cost, balance
integer, int
timestamp, datetime, date, time
timezone, time zone, tz
column, field, attribute, property
row, record, entry
json, jsonb
blob, bytea, binary, base64
soft delete, deleted at, is deleted, tombstone, as deleted, deleted flag
stored procedure, sproc, plpgsql, pl pg, database function, sql function
trigger, database hook
foreign key, fk, referential
migration, schema change
pagination, paginate, paging, page
offset, page number, skip
infinite scroll, endless scroll, load more
query, lookup, select
search, full text
queue, broker
job, task, worker
cron, crontab, schedule, scheduler, periodic
webhook, callback
endpoint, route, handler, api
request, call
error, exception, failure, fail
log, logger, logging
metric, telemetry, analytics, tracking, stats
memory, ram, in process, heap
disk, filesystem, file system
s3, bucket, object storage, object store
cdn, edge, cloudfront
proxy, gateway
load balancer, lb
image, picture, photo, avatar
upload, attachment
document, doc
modal, dialog, popup, pop up, overlay
ui, interface, frontend, front end
component, widget
mobile, ios, android, phone
e2e, end to, browser test
test, spec, suite
snapshot, golden
ci, pipeline, github action, workflow
lint, linter, eslint
production, prod, live
staging, preprod
main, master, trunk
user, customer, account, member
tenant, customer, organization, organisation, org, client
order, purchase
payment, charge, billing, checkout
invoice, bill
product, item, catalog, catalogue
inventory, stock
cart, basket
update, change
i18n, translation, localization, localisation, locale
ml, machine learning, neural, classifier
llm, language model, gpt
inheritance, subclass, base class, inherit, superclass
"""

_known: dict[str, list[str]] = {}


def others(term: str) -> list[str]:
    """For a stem, or two with a space between them."""
    if not _known:
        for line in _LINES.strip().splitlines():
            same, _, wider = (
                [terms.phrase(entry) for entry in part.split(",") if entry.strip()]
                for part in line.partition(">")
            )
            for entry in same:
                _known.setdefault(entry, []).extend(
                    other for other in same + wider if other != entry
                )
    return list(dict.fromkeys(_known.get(term, ())))
