// The page of Corner Books. It talks only to the harness, and the harness talks to the model.

const element = (id) => document.getElementById(id);
let conversationId = null;

// Send one request to the harness, and return the JSON of its reply.
async function api(method, path, body) {
  const response = await fetch("/api" + path, {
    method,
    headers: { "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

function showConversation(conversation) {
  // TODO 2: Show what people and models wrote as text, never as HTML.
  element("title").innerHTML = conversation.title;
  const items = conversation.messages.map((message) => {
    const item = document.createElement("li");
    item.className = message.role;
    item.innerHTML = message.content;
    return item;
  });
  element("messages").replaceChildren(...items);

  const link = element("export");
  // TODO 3: Link to this conversation's export, and name the file after its id.
  link.href = "/index.html";
  link.download = "page.html";
  link.hidden = false;
}

async function send(event) {
  event.preventDefault(); // otherwise the form would load a new page
  const content = element("draft").value;
  // TODO 1: Send nothing if the message is empty, or only spaces.
  element("draft").value = "";
  element("send").disabled = true;
  try {
    conversationId ??= (await api("POST", "/conversations")).conversation.id;
    const reply = await api("POST", `/conversations/${conversationId}/messages`, { content });
    showConversation(reply.conversation);
    element("problem").textContent = "";
  } catch (error) {
    element("problem").textContent = `That was not sent: ${error.message}`;
  } finally {
    element("send").disabled = false;
  }
}

element("compose").addEventListener("submit", send);
api("GET", "/config").then((config) => {
  element("model").textContent = config.model_name;
});
