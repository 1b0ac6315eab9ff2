"""Who may use each route. A route that is not listed here fails the tests."""

OPEN = {"health", "readiness", "accounts:sign-in", "accounts:set-password"}
SIGNED_IN = {
    *("start", "datasets", "datasets-api", "schema", "api-docs"),
    *("accounts:sign-out", "accounts:account", "accounts:change-password", "accounts:revoke-token"),
}
_TABLE = {
    "annotator researcher admin": """
        home  imports-api:image  review-api:report  assignments-api:forecast
        schemes:guidelines,version,download  schemes-api:scheme,versions,version
        cases:inbox,index,thread  cases-api:inbox,read,cases,thread,examples
        audits:index,detail,items,item  audits-api:audits,audit,items,item
    """,
    "annotator admin": """
        review:screen,amend  qualification:answers
        review-api:next,preload,open,queue,unskip,recent,submit,check,skip,exclude,flag,vote
        audits:judge,step  audits-api:next,verdict,skip
        ledger:index  ledger-api:work
    """,
    "researcher admin": """
        overview:statistics,jobs,job,cancel-job,retry-job
        overview-api:statistics,jobs,job,cancel-job,retry-job
        browse:records,record,count  browse-api:records,record,count
        proposals:index,estimate,run,pause,resume,cancel
        proposals-api:proposals,estimate,runs,run,failures,pause,resume,cancel
        proposals:upload  proposals-api:batch  frames-api:labels,history,verdicts,progress
        audits-api:report  independent:agreement  independent-api:agreement
        releases:index,detail,download,splits,compare,publish,delete
        releases-api:releases,release,download,splits,compare
        training:index,compare,leaderboard,start,run,report,file,cancel,retry,delete,score
        training:try,tried  training-api:tries,try
        training-api:runs,run,cancel,retry,file  scoring-api:scoring
    """,
    "admin": """
        overview:settings,access-log  overview-api:settings,access-log  schemes:edit
        people:index,change  people-api:people,person,link
        imports:index,upload,sources,source,duplicates
        imports-api:batch,uploads,upload,preview,confirm,sources,source,duplicates
        reddit:index,recheck  reddit-api:crawls,crawl,rechecks,omissions
        erasure:index,confirm  erasure-api:erasures
        proposals:prompt  proposals-api:prompt
        review:flags,resolve  review-api:flags,resolve
        quality:index  quality-api:figures,shares
        independent:settings,disagreements,disagreement  independent-api:disagreements,disagreement
        qualification:index,mark,decide  qualification-api:practice,mark,decide
        assignments:index,person  assignments-api:assignments,share,person
        audits:new,change,decide,decision  audits-api:decision
        recall:confirm  recall-api:recall  cases:example  cases-api:example
        scoring:index,queue-order,remove
    """,
}
# Writes that only admins may make, on a route that others may read.
ADMIN_WRITES = {
    ("schemes-api:scheme", "put"),
    ("audits-api:audits", "post"),
    ("audits-api:audit", "patch"),
    ("audits-api:audit", "delete"),
    ("releases:delete", "post"),
    ("releases-api:release", "delete"),
    *(("scoring-api:scoring", method) for method in ("post", "patch", "delete")),
}


def _names(entry):
    namespace, colon, names = entry.rpartition(":")
    return [f"{namespace}{colon}{name}" for name in names.split(",")]


ROLES = {
    name: set(roles.split())
    for roles, entries in _TABLE.items()
    for entry in entries.split()
    for name in _names(entry)
}
