"""Print the events on the RabbitMQ exchange, read with the CloudEvents SDK.

pip install pika cloudevents
python exchange_subscriber.py amqp://USER:PASSWORD@HOST/ QUEUE_NAME
"""

import sys
from contextlib import suppress

import pika
from cloudevents.core.bindings.rabbitmq import RabbitMQMessage, from_rabbitmq_event


def main(amqp_url: str, queue: str) -> None:
    with pika.BlockingConnection(pika.URLParameters(amqp_url)) as connection:
        channel = connection.channel()
        channel.queue_declare(queue, durable=True)  # it collects events while you are away
        channel.queue_bind(queue, "pagequilt.events", routing_key="component.*")
        print("Waiting for events. Ctrl-C stops.", flush=True)
        for method, properties, body in channel.consume(queue):
            message = RabbitMQMessage(properties.headers or {}, properties.content_type, body)
            event = from_rabbitmq_event(message)
            print(event.get_data()["seq"], event.get_type(), event.get_subject(), flush=True)
            channel.basic_ack(method.delivery_tag)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main(*sys.argv[1:])
