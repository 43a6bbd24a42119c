"""Mail that is sent, and jobs that are queued."""

from . import stacks
from .hooks import quiet, when_imported, wrap
from .story import current


@quiet
def _announce(words):
    current.get().add({"kind": "announced", "message": words()[:300], "frames": stacks.here()})


def install():
    @when_imported("django.core.mail.message")
    def _(mail):
        @wrap(mail.EmailMessage)
        def send(original, self, *args, **kwargs):
            sent = original(self, *args, **kwargs)
            _announce(lambda: f'{"sent" if sent else "did not send"} mail "{self.subject}" to {", ".join(self.to) or "nobody"}')
            return sent

    @when_imported("django.tasks.signals")
    def _(signals):
        def on_enqueued(task_result, **_):
            _announce(lambda: f"queued {task_result.task.module_path}")

        signals.task_enqueued.connect(on_enqueued, weak=False)

    @when_imported("celery.app.task")
    def _(celery):
        @wrap(celery.Task)
        def apply_async(original, self, *args, **kwargs):
            result = original(self, *args, **kwargs)
            _announce(lambda: f"queued {self.name}")
            return result
