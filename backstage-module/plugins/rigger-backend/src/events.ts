import type { HttpAuthService } from '@backstage/backend-plugin-api';
import { InputError } from '@backstage/errors';
import type { EventsService } from '@backstage/plugin-events-node';
import type { NotificationService } from '@backstage/plugin-notifications-node';
import { RIGGER_EVENTS_TOPIC, type RefreshHint } from '@rigger/backstage-plugin-common';
import type { RequestHandler } from 'express';
import { z } from 'zod';

// Unknown fields and topics pass, so that Rigger can be upgraded before Backstage.
const eventSchema = z.object({
  resource_id: z.string().min(1),
  notification: z
    .object({
      recipients: z.array(z.string()),
      topic: z.string(),
      title: z.string(),
      description: z.string(),
      link: z.string(),
      severity: z.enum(['low', 'normal', 'high', 'critical']),
      scope: z.string(),
    })
    .optional(),
});

interface Options {
  events: EventsService;
  httpAuth: HttpAuthService;
  notifications: NotificationService;
}

/**
 * Passes an event from Rigger to the catalog module and to people. On a failure Rigger sends the
 * event again, and the notification's scope keeps it from showing twice.
 */
export function receiveEvent({ events, httpAuth, notifications }: Options): RequestHandler {
  return async (req, res) => {
    await httpAuth.credentials(req, { allow: ['service'] });
    const event = eventSchema.safeParse(req.body);
    if (!event.success) throw new InputError(`Invalid event: ${z.prettifyError(event.error)}`);

    const hint: RefreshHint = { resourceId: event.data.resource_id };
    await events.publish({ topic: RIGGER_EVENTS_TOPIC, eventPayload: hint });
    if (event.data.notification) {
      const { recipients, ...payload } = event.data.notification;
      await notifications.send({ recipients: { type: 'entity', entityRef: recipients }, payload });
    }
    res.status(204).end();
  };
}
