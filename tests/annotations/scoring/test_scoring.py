import random
from collections import Counter

import pytest
from django.core.files.storage import default_storage

from annotations.labelling import save_vote, send_back
from annotations.models import Score, Task
from annotations.scoring.queries import concept_counts
from curation.erasure.services import erase_records
from curation.importing.importer import import_rows
from curation.models import Image
from curation.rows import Row
from pairveil.core.errors import UserError
from tests import factories
from tests.exports.training.finished import finished_run, trainable_release
from tests.fakes.trainer import MODEL, FakeTrainer

API = "/api/v1/datasets/main"
PROBABILITIES = (0.1, 0.45, 0.873, 0.7)


@pytest.fixture
def trainer():
    with FakeTrainer() as fake:
        yield fake


@pytest.fixture
def release(dataset, cast):
    return trainable_release(dataset, cast.annotator)


@pytest.fixture
def admin(api, cast):
    return api(cast.admin)


@pytest.fixture
def records(dataset, trainer):
    made = [factories.record(dataset) for _ in PROBABILITIES]
    for record, probability in zip(made, PROBABILITIES, strict=True):
        trainer.entries[record.image.stored_sha256] = {"probability": probability}
    trainer.entries[made[2].image.stored_sha256] |= {
        "high_risk": True,
        "risks": ["health"],
        "concepts": [{"name": "Prescription", "sign": 1, "detected": True}],
    }
    return made


@pytest.fixture
def score(admin):
    def run(**body):
        reply = admin.post(f"{API}/scoring", body)
        assert reply.status_code == 202, reply.json()
        factories.run_jobs()
        return admin.get(f"{API}/scoring").json()

    return run


def queue():
    waiting = Task.objects.filter(state="open").order_by("priority", "pk")
    return [task.record for task in waiting]


def test_concepts_filter_browsing_and_high_risk_blurs(records, score, admin):
    default_storage.delete(records[0].image.path)
    status = score()
    assert [status[each] for each in ("images", "scored", "unreadable", "blurred")] == [4, 3, 1, 1]
    found = admin.get(f"{API}/records", {"concept": "Prescription"}).json()["results"]
    assert [(each["id"], each["high_risk"]) for each in found] == [(records[2].pk, True)]

    (error,) = admin.patch(f"{API}/scoring", {"queue_order": "private"}).json()["errors"]
    assert error["field"] == "queue_order" and "no probability" in error["message"]
    assert admin.delete(f"{API}/scoring").status_code == 204
    assert not Score.objects.exists() and not Image.objects.filter(high_risk=True).exists()


def test_the_queue_follows_the_order_with_corrections_first(records, score, admin, dataset, cast):
    corrected = factories.reviewed(dataset, cast.annotator)
    send_back(corrected.labels.get(), None, "wrong", "")
    score(model_file=MODEL, queue_order="private")
    assert queue() == [corrected, *(records[n] for n in (2, 3, 1, 0))]
    admin.patch(f"{API}/scoring", {"queue_order": "uncertain"})
    assert queue() == [corrected, *(records[n] for n in (1, 3, 2, 0))]
    admin.patch(f"{API}/scoring", {"queue_order": "import"})
    assert queue() == [corrected, *records]


def test_later_imports_are_scored_and_take_their_place(records, score, dataset, trainer):
    score(model_file=MODEL, queue_order="private")
    for id in ("new", "newer"):
        import_rows(dataset, [Row(id, "Lab", id, lambda id=id: factories.jpeg(id))])
    new = list(dataset.records.filter(source__name="Lab").order_by("pk"))
    assert queue()[-2:] == new
    factories.run_jobs()
    assert queue()[-3:] == [*new, records[0]]
    assert len(trainer.calls) == 2 and trainer.calls[1].threshold == 0.02


def test_the_prediction_waits_for_the_vote(records, score, api, pages, cast):
    """An admin both reviews and browses, so has the most ways to see it."""

    def seen():
        page = pages(user).get(f"/d/main/records/{record.pk}/").text
        calls = [client.post(f"{API}/review/next"), client.get(f"{API}/records")]
        calls += [client.get(f"{API}/records/{record.pk}")]
        assert calls[0].json()["record"]["id"] == record.pk
        return "\n".join([page, *(each.text for each in calls)])

    score(model_file=MODEL, queue_order="private")
    user, record, tells = cast.admin, records[2], ("87%", "0.873", "+ Prescr", '"sign":1')
    client = api(user)
    save_vote(record, cast.auditors[0], True)
    before = seen()
    assert "Prescription" in before and not any(each in before for each in tells)
    save_vote(record, user, False)
    after = seen()
    assert all(each in after for each in tells)


def test_a_runs_model_scores_and_replaces_earlier_scores(release, score, trainer, dataset):
    score()
    run = finished_run(release)
    assert score(run=run.pk)["scoring"]["title"] == f"{run} on v1"
    assert set(Score.objects.values_list("probability", flat=True)) == {0.25}
    assert dataset.scorings.count() == 1


def refuse(args):
    raise UserError(f"There is no model {args.model}.")


def test_a_mistyped_encoder_leaves_the_earlier_scores_in_force(
    records, score, dataset, trainer, pages, cast
):
    before = score(model_file=MODEL, queue_order="private")
    order, trainer.during = queue(), refuse
    assert score(encoder="goggle/siglip") | {"job": 0} == before | {"job": 0}
    page = pages(cast.admin).get("/d/main/scoring/").text
    assert "no model goggle/siglip. The earlier scores stay in force." in page
    assert queue() == order and "Try again" not in page

    trainer.during = lambda args: None
    import_rows(dataset, [Row("new", "Lab", "new", factories.jpeg)])
    factories.run_jobs()
    assert (Score.objects.count(), trainer.calls[-1].model) == (5, MODEL["encoder"])


def test_a_researcher_scores_with_their_own_run_but_replaces_nobodys_scores(
    release, score, trainer, dataset, cast, pages, api
):
    own, anothers = finished_run(release, user=cast.researcher), finished_run(release)
    browser, client = pages(cast.researcher), api(cast.researcher)
    page = browser.get(anothers.get_absolute_url()).text
    assert "Only an admin, or whoever started" in page and "Score the dataset" not in page
    for body in ({"run": anothers.pk}, {"run": own.pk, "queue_order": "private"}, {}):
        assert client.post(f"{API}/scoring", body).status_code == 403

    assert "Score the dataset" in browser.get(own.get_absolute_url()).text
    assert (
        "Scoring has started" in browser.post(f"{own.get_absolute_url()}score/", follow=True).text
    )
    factories.run_jobs()
    assert client.get(f"{API}/scoring").json()["scored"] == 6
    assert client.post(f"{API}/scoring", {"run": own.pk}).status_code == 202

    score()
    assert "Only an admin can replace" in browser.get(own.get_absolute_url()).text
    assert browser.post(f"{own.get_absolute_url()}score/").status_code == 403
    assert dataset.scorings.get().title == "Concepts alone"


@pytest.mark.parametrize("seed", range(3))
def test_concept_counts_match_a_recount_of_a_random_history(dataset, admin, score, trainer, seed):
    dice, names = random.Random(seed), ["Tattoo", "Passport", "Face", "Receipt"]
    # The picture of each living record, and what each picture was last scored as.
    picture_of, detected, model, is_scored = {}, {}, None, False

    def sees(picture):
        """Three concepts, of which the model detects none to all."""
        own = random.Random(f"{model} {picture}")
        return own.sample(names, 3), own.randrange(4)

    def teach_trainer():
        for record in dataset.records.all():
            shown, found = sees(picture_of[record.external_id])
            trainer.entries[record.image.stored_sha256] = {
                "concepts": [
                    {"name": name, "sign": None, "detected": place < found}
                    for place, name in enumerate(shown)
                ]
            }

    for step in range(25):
        action = dice.choice(["import"] * 4 + ["erase", "score", "score", "mistype", "remove"])
        if action == "import" or not picture_of:
            # A picture that is here already, or a new one.
            picture = picture_of[str(step)] = dice.choice([step, step, *picture_of.values()])
            import_rows(dataset, [Row("", "Lab", str(step), lambda p=picture: factories.jpeg(p))])
        elif action == "erase":
            del picture_of[id := dice.choice(sorted(picture_of))]
            erase_records(dataset, [dataset.records.get(external_id=id).pk])
        elif action == "score":
            model, is_scored = step, True
            admin.post(f"{API}/scoring")
        elif action == "remove":
            is_scored = False
            admin.delete(f"{API}/scoring")
        elif is_scored and detected:
            trainer.during = refuse
            score(encoder="mistyped")
            trainer.during = lambda args: None
        teach_trainer()
        factories.run_jobs()

        pictures = set(picture_of.values()) if is_scored else ()
        detected = {each: sees(each)[0][: sees(each)[1]] for each in pictures}
        counts = Counter(name for found in detected.values() for name in found)
        assert concept_counts(dataset) == sorted(counts.items()), (step, action)
        name = dice.choice(names)
        found = admin.get(f"{API}/records", {"concept": name}).json()["results"]
        expected = [id for id, picture in picture_of.items() if name in detected.get(picture, ())]
        assert [each["source_id"] for each in found] == expected, (step, action)


@pytest.mark.django_db(transaction=True)
def test_an_image_erased_while_it_is_scored_leaves_nothing(records, score, dataset, trainer, home):
    def erase(args):
        erase_records(dataset, [records[0].pk])
        assert not list(home.rglob(f"{records[0].image.stored_sha256}*"))

    trainer.during = erase
    assert score()["scored"] == Score.objects.count() == 3


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"run": 99}, "run"),
        ({"model_file": {"kind": "other"}}, "model_file"),
        ({"model_file": MODEL | {"concepts": []}}, "model_file"),
        ({"encoder": "-x"}, "encoder"),
        ({"queue_order": "uncertain"}, "queue_order"),
    ],
)
def test_bad_choices_are_refused(admin, body, field):
    reply = admin.post(f"{API}/scoring", body)
    assert (reply.status_code, reply.json()["errors"][0]["field"]) == (400, field)
